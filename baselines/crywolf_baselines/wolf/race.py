"""When to declare and when to abstain, by what each outcome does to the chance of winning."""

import math

from crywolf_baselines.wolf.bayes_traits import BayesTraits
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes
from wolf_env.observation import seat_part, table_part
from wolf_env.state import MISTAKES_TO_END, Player

MISTAKE_COST = 0.3  # in points; it only breaks ties
FINAL_SPREAD = 0.08  # when the game ends with this round, the scores are all but decisive
RIVAL_FINAL_MISTAKES = 0.35  # the chance that a rival's final guess is wrong


@kernel
def prospects(observation: Bytes, seats: int, traits: BayesTraits) -> tuple[float, ...]:
    """The chance of winning after a right declaration, a right final guess, none, or a mistake."""
    return (
        _win_chance(observation, seats, traits, 2, 0),
        _win_chance(observation, seats, traits, 1, 0),
        _win_chance(observation, seats, traits, 0, 0),
        _win_chance(observation, seats, traits, 0, 1),
    )


@kernel
def final_guess_gain(chance: float, outlook: tuple[float, ...]) -> float:
    """What a final guess that has this chance gains over abstaining."""
    _, guessed, abstained, mistaken = outlook
    return chance * guessed + (1 - chance) * mistaken - abstained


@kernel
def should_declare(
    observation: Bytes, seats: int, traits: BayesTraits, outlook: tuple[float, ...], chance: float
) -> bool:
    """Whether declaring now beats one more look, after which the round may have closed."""
    summary, turns = table_part(observation).summary, seat_part(observation, 0).player.turns
    declared, _, abstained, mistaken = outlook
    bold = chance + traits.boldness + traits.bold_a_turn * turns
    bold += traits.bold_in_last * (summary.rounds_left == 0)
    bold += traits.bold_to_close * (summary.declarations_left == 1)
    later = chance + traits.learning * (1 - chance)
    if_closed = abstained + max(final_guess_gain(later, outlook), 0.0)
    if_open = max(mistaken + later * (declared - mistaken), if_closed)
    stays_open = _stays_open(observation, seats, traits) * (turns + 1 < summary.max_laps)
    waiting = if_closed + stays_open * (if_open - if_closed)
    return mistaken + bold * (declared - mistaken) >= waiting


@kernel
def _stays_open(observation: Bytes, seats: int, traits: BayesTraits) -> float:
    """The chance that too few rivals declare in the next lap to close the round."""
    summary, pace = table_part(observation).summary, traits.rival_pace
    none, one, two = 1.0, 0.0, 0.0
    for seat in range(1, seats):
        rival = seat_part(observation, seat).player
        if _is_racing(rival) and rival.turns >= summary.min_turns:
            none, one, two = none * (1 - pace), one + pace * (none - one), two + pace * (one - two)
    return none + one * (summary.declarations_left > 1) + two * (summary.declarations_left > 2)


@kernel
def _is_racing(player: Player) -> bool:
    return not (player.is_dummy or player.declared or player.barred)


@kernel
def _win_chance(
    observation: Bytes, seats: int, traits: BayesTraits, points: int, mistakes: int
) -> float:
    """A rough chance of ending ahead of every rival, with this result of its own in the round."""
    summary, own = table_part(observation).summary, seat_part(observation, 0).player
    standing = _standing(own) + points - MISTAKE_COST * mistakes
    spread = traits.spread * math.sqrt(summary.rounds_left)
    may_go_on = summary.rounds_left > 0 and own.mistakes + mistakes < MISTAKES_TO_END
    racers = 0
    for seat in range(1, seats):
        racers += int(_is_racing(seat_part(observation, seat).player))
    places = 0 if summary.closing else int(summary.declarations_left) - int(points == 2)
    ahead_now = ahead_now_and_on = ahead_later = 1.0
    for seat in range(1, seats):
        rival = seat_part(observation, seat).player
        if rival.is_dummy:
            continue
        declares = min(places / racers, 1.0) if _is_racing(rival) else float(rival.declared)
        two, one = declares * traits.rival_skill, (1 - declares) * traits.rival_finals
        wrong = declares - two + (1 - declares) * min(RIVAL_FINAL_MISTAKES, 1 - traits.rival_finals)
        nothing = 1 - two - one - wrong
        lead = standing - _standing(rival)
        survivable = wrong * (rival.mistakes + 1 < MISTAKES_TO_END)
        if_right = _ahead_of(lead, two, one, nothing, FINAL_SPREAD)
        if_wrong = _logistic((lead + MISTAKE_COST) / FINAL_SPREAD)
        ahead_now *= if_right + wrong * if_wrong
        if may_go_on:
            ahead_now_and_on *= if_right + survivable * if_wrong
            lead -= traits.bar_cost * mistakes
            if_barred = _logistic((lead + MISTAKE_COST + traits.bar_cost) / spread)
            ahead_later *= _ahead_of(lead, two, one, nothing, spread) + survivable * if_barred
    # If no rival's second mistake ends the game, it is the later scores that count.
    return ahead_now - ahead_now_and_on + ahead_later if may_go_on else ahead_now


@kernel
def _standing(player: Player) -> float:
    return int(player.score) - MISTAKE_COST * int(player.mistakes)


@kernel
def _ahead_of(lead: float, two: float, one: float, nothing: float, spread: float) -> float:
    """Of staying ahead of a rival who has these chances of scoring 2, 1 and 0 with no mistake."""
    chance = two * _logistic((lead - 2) / spread) + one * _logistic((lead - 1) / spread)
    return chance + nothing * _logistic(lead / spread)


@kernel
def _logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, 50.0)))
