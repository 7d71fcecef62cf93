"""A bot's turn in Salem: what it says, whether it draws, and which card it plays on whom."""

import numpy as np

from crywolf_baselines.salem.lookups import (
    NO_SEAT,
    acts_as,
    extreme_seat,
    own_side,
    player_at,
    points_to_trial,
)
from crywolf_baselines.salem.traits import Luck, Reading, SalemTraits
from crywolf_baselines.traits import luck
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes, Floats, Mask
from salem_env.actions import Aimed, Plain, aimed_at
from salem_env.cards import (
    ALIBI_POINTS,
    BLACK,
    POINTS,
    RED,
    Card,
    Character,
    Side,
    Statement,
    Tryal,
)
from salem_env.observation import seat_part, table_part

NO_ACTION = -1
TRICKS = np.array([card for card in Card if card not in RED and card not in BLACK])
DECK_WORTH_REORDERING = 12
SAFE_MARGIN = 4  # the points short of a trial at which a friend is in no danger


@kernel
def take_turn(
    observation: Bytes, mask: Mask, key: int, traits: SalemTraits, reading: Floats
) -> int:
    side, summary = own_side(observation), table_part(observation).summary
    may_speak = mask[aimed_at(0, Aimed.SAY + Statement.CONSTABLE)]
    if may_speak and luck(key, Luck.TALK) < traits.talking[side]:
        return statement(observation, key, traits, reading)
    if mask[Plain.DRAW] and luck(key, Luck.IDLE) < traits.idling[side]:
        return Plain.DRAW
    target = best_target(observation, traits, reading, NO_SEAT)
    trick, tricks = _best_trick(observation, mask, traits, reading)
    points = _points_in_hand(observation)
    tries = target != NO_SEAT and points >= points_to_trial(observation, target)
    if not summary.has_played:
        strength = traits.trick_worth[side] * tricks + (points if target != NO_SEAT else 0)
        strength += traits.blending[side] * _extra_draws(observation, len(reading))
        if _black_card_is_near(observation, len(reading)):
            strength += traits.hurry[side]
        if tries and player_at(observation, target).face_down == 1:
            strength += traits.kill_bonus[side]
        if strength < traits.spend_with[side] and not (
            tries and strength >= traits.strike_with[side]
        ):
            return _gather(observation, mask)
        if side == Side.WITCHES and luck(key, Luck.BLUFF) < traits.distancing:
            ally = _safe_ally(observation, mask, reading)
            if ally != NO_SEAT:
                return aimed_at(ally, Aimed.PLAY + Card.ACCUSATION)
    if trick != NO_ACTION:
        return trick
    if target != NO_SEAT and points:
        if tries or not summary.has_played or luck(key, Luck.HABIT) < traits.leftovers[side]:
            return _accuse(observation, mask, target)
    return Plain.END if summary.has_played else _gather(observation, mask)


@kernel
def statement(observation: Bytes, key: int, traits: SalemTraits, reading: Floats) -> int:
    """What it believes, or with the chance `lying` the opposite."""
    side, topic = own_side(observation), luck(key, Luck.TOPIC)
    lies = luck(key, Luck.LIE) < traits.lying[side]
    guiltiest = extreme_seat(observation, reading, Reading.WITCH, 1, NO_SEAT)
    cleanest = extreme_seat(observation, reading, Reading.WITCH, -1, NO_SEAT)
    is_constable = table_part(observation).tryals[Tryal.CONSTABLE] > 0
    if topic < 0.1 and player_at(observation, 0).alive and is_constable != lies:
        return aimed_at(0, Aimed.SAY + Statement.CONSTABLE)
    if side == Side.WITCHES:
        if lies and topic > 0.7 and reading[guiltiest, Reading.WITCH] > 0.99:
            return aimed_at(guiltiest, Aimed.SAY + Statement.TRUST)
        # Of a townsperson, so that even an honest witch gives no witch away.
        prey = extreme_seat(observation, reading, Reading.PRIZE, 1, NO_SEAT)
        seat = (
            prey if reading[prey, Reading.WITCH] <= reading[cleanest, Reading.WITCH] else cleanest
        )
        return aimed_at(seat, Aimed.SAY + (Statement.SUSPECT if lies else Statement.TRUST))
    if topic < 0.7:
        return aimed_at(cleanest if lies else guiltiest, Aimed.SAY + Statement.SUSPECT)
    return aimed_at(guiltiest if lies else cleanest, Aimed.SAY + Statement.TRUST)


@kernel
def best_target(observation: Bytes, traits: SalemTraits, reading: Floats, but: int) -> int:
    """The seat most worth accusing, given the points that others have already put there."""
    following, best, most = traits.following[own_side(observation)], NO_SEAT, 0.0
    for seat in range(1, len(reading)):
        player = player_at(observation, seat)
        if player.alive and seat != but and not player.front[Card.PIETY]:
            worth = reading[seat, Reading.PRIZE] / (
                1 + following * points_to_trial(observation, seat)
            )
            if worth > most:
                best, most = seat, worth
    return best


@kernel
def _plays_alibis_as_witnesses(observation: Bytes) -> bool:
    own = player_at(observation, 0)
    return acts_as(own, Character.WILL_GRIGGS) and own.uses_left > 0


@kernel
def _points_in_hand(observation: Bytes) -> int:
    hand, points = seat_part(observation, 0).hand, 0
    for card in RED:
        points += int(hand[card]) * POINTS[card]
    if _plays_alibis_as_witnesses(observation):
        points += int(hand[Card.ALIBI]) * POINTS[Card.WITNESS]
    return points


@kernel
def _extra_draws(observation: Bytes, seats: int) -> float:
    """How many more turns the observer has spent drawing than the others have: a witch's tell."""
    draws = others = 0
    for seat in range(1, seats):
        player = player_at(observation, seat)
        if player.alive:
            draws, others = draws + int(player.draws), others + 1
    return int(player_at(observation, 0).draws) - draws / others


@kernel
def _black_card_is_near(observation: Bytes, seats: int) -> bool:
    """Whether the Conspiracy or Night must come within about a lap."""
    table = table_part(observation)
    return bool(0 < table.conspiracy_at[1] <= 2 * seats or 0 < table.night_at[1] <= 2 * seats)


@kernel
def _gather(observation: Bytes, mask: Mask) -> int:
    summary = table_part(observation).summary
    if mask[Plain.SALVAGE] and (
        summary.discard[Card.WITNESS] or summary.discard[Card.EVIDENCE] > 1
    ):
        return Plain.SALVAGE
    if mask[Plain.REORDER] and summary.deck_size >= DECK_WORTH_REORDERING:
        return Plain.REORDER
    return Plain.DRAW


@kernel
def _safe_ally(observation: Bytes, mask: Mask, reading: Floats) -> int:
    for seat in range(1, len(reading)):
        if (
            reading[seat, Reading.WITCH] > 0.99
            and mask[aimed_at(seat, Aimed.PLAY + Card.ACCUSATION)]
        ):
            if points_to_trial(observation, seat) >= SAFE_MARGIN:
                return seat
    return NO_SEAT


@kernel
def _accuse(observation: Bytes, mask: Mask, seat: int) -> int:
    """The red card that wastes the fewest points."""
    hand, needed = seat_part(observation, 0).hand, points_to_trial(observation, seat)
    evidence = POINTS[Card.EVIDENCE]
    if acts_as(player_at(observation, seat), Character.COTTON_MATHER):
        evidence = 1
    small = int(hand[Card.ACCUSATION]) + evidence * int(hand[Card.EVIDENCE])
    if needed >= POINTS[Card.WITNESS] - 1 or small < needed:
        if mask[aimed_at(seat, Aimed.ALIBI_AS_WITNESS)]:
            return aimed_at(seat, Aimed.ALIBI_AS_WITNESS)
        if hand[Card.WITNESS]:
            return aimed_at(seat, Aimed.PLAY + Card.WITNESS)
    fits = 1 < evidence <= needed or hand[Card.ACCUSATION] < needed
    card = Card.EVIDENCE if hand[Card.EVIDENCE] and fits else Card.ACCUSATION
    return aimed_at(seat, Aimed.PLAY + card)


@kernel
def _best_trick(
    observation: Bytes, mask: Mask, traits: SalemTraits, reading: Floats
) -> tuple[int, int]:
    """The best play of a card that is not red, and how many such cards have a use."""
    hand, best, most, useful = seat_part(observation, 0).hand, NO_ACTION, 0.0, 0
    for card in TRICKS:
        if hand[card] and not (card == Card.ALIBI and _plays_alibis_as_witnesses(observation)):
            has_use = False
            for seat in range(1, len(reading)):
                if mask[aimed_at(seat, Aimed.PLAY + card)]:
                    worth = _trick_worth(observation, traits, reading, card, seat)
                    has_use |= worth > 0
                    if worth > most:
                        best, most = aimed_at(seat, Aimed.PLAY + card), worth
            useful += int(has_use)
    return best, useful


@kernel
def _trick_worth(
    observation: Bytes, traits: SalemTraits, reading: Floats, card: int, seat: int
) -> float:
    """Above 0 if the card is worth playing on that seat."""
    side, player = own_side(observation), player_at(observation, seat)
    enemy, holder = float(reading[seat, Reading.ENEMY]), float(reading[seat, Reading.HOLDER])
    harm = enemy if enemy >= traits.harm_at[side] else 0.0
    dearness = 1 + holder if side == Side.WITCHES else 1.0
    aid = (1 - enemy) * dearness if enemy < traits.help_at[side] else 0.0
    shielded = int(player.front[Card.PIETY]) + int(player.front[Card.ASYLUM])
    if card == Card.STOCKS:
        return harm / (1 + int(player.front[Card.STOCKS]))
    if card == Card.MATCHMAKER:
        immune = player.front[Card.MATCHMAKER] or acts_as(player, Character.MARY_WARREN)
        return 0.0 if immune else harm
    if card == Card.BLACK_CAT:
        return (
            0.0 if acts_as(player, Character.MARY_WARREN) else float(reading[seat, Reading.PRIZE])
        )
    if card == Card.ARSON or card == Card.ROBBERY:
        return 0.0 if acts_as(player, Character.SARAH_GOOD) else harm * (int(player.hand_size) - 1)
    if card == Card.ALIBI:
        return aid * (min(int(player.points), ALIBI_POINTS) - 1)
    if card == Card.CURSE:
        return harm * shielded + aid * int(player.front[Card.BLACK_CAT])
    if card == Card.SCAPEGOAT:
        if player.front[Card.PIETY]:
            return harm * (player.points < SAFE_MARGIN)
        has_goat = best_target(observation, traits, reading, seat) != NO_SEAT
        return aid * has_goat * (int(player.points) + 3 * int(player.front[Card.BLACK_CAT]) - 2)
    if card == Card.PIETY or card == Card.ASYLUM:
        return aid
    raise AssertionError("a card has no worth")
