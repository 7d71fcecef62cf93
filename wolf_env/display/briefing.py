"""What a player of Wolf is told to aim for and to decide now, and how the round stands."""

from typing import Any, cast

from crywolf_core.engine.world import IDLE
from crywolf_core.presentation.prose import counted, players, sentence
from crywolf_core.presentation.reading import reading
from crywolf_core.presentation.showing import legal_names
from crywolf_core.view import View
from wolf_env.cards import Character
from wolf_env.display.guide import shepherds_cry, target_to_name
from wolf_env.display.text import sought
from wolf_env.options import WolfOptions
from wolf_env.rules.rounds import round_is_over
from wolf_env.state import MISTAKES_TO_END, Decision, WolfWorld


def known(view: View) -> WolfWorld:
    return cast(WolfWorld, reading(view))


def has_round_ended(view: View) -> bool:
    return round_is_over(cast(WolfWorld, view.record).board)


def goal(view: View) -> str:
    board, mind = known(view).board, known(view).minds[view.seat]
    identity = Character(mind.identity)
    if board.is_over:
        return f"In the last round you were a {identity.label}, and sought {sought(identity)}."
    words = f"You are a {identity.label}, by your higher card."
    if board.players[view.seat].declared and mind.decision == IDLE:
        return f"{words} You have declared, and take no more turns this round."
    words += f" Find {sought(identity)}."
    if identity != Character.SHEPHERD:
        return words
    cry = shepherds_cry(cast(WolfOptions, view.game.options))
    return f'{words} Your clue tokens lie: they say "wolf" {cry}.'


def prompt(view: View) -> str:
    board, decision = known(view).board, known(view).minds[view.seat].decision
    if decision == IDLE:
        return ""
    legal, player = legal_names(view), board.players[view.seat]
    if decision != Decision.TURN:
        otherwise = " You may abstain instead." if "abstain" in legal else ""
        return f"In secret: which seat is a {target_to_name(view).label}?{otherwise}"
    if "declare" in legal:
        return "Your turn. Gather one clue, or declare if you think that you know."
    if player.barred:
        return "Your turn. Gather one clue. You are barred from declaring this round."
    turns = counted(int(board.summary.min_turns), "turn")
    return f"Your turn. Gather one clue. You may declare once you have had {turns}."


def call(view: View) -> str:
    """What the moderator says. It is the same from every seat."""
    board = known(view).board
    if board.is_over:
        return _ending(view)
    if has_round_ended(view):
        return "The round is over. Those who have not declared guess in secret, or abstain."
    waiting = [player for player in board.players[: board.num_players] if not player.declared]
    turns = sum(int(board.summary.max_laps - player.turns) for player in waiting)
    latest, declarations = f"within {counted(turns, 'turn')}", _declarations_to_end(view)
    if declarations is None or declarations >= turns:
        return f"The round ends {latest}."
    return f"The round ends after {counted(declarations, 'more declaration')}, or else {latest}."


def _declarations_to_end(view: View) -> int | None:
    """Found by letting those who still can declare do so, on a copy."""
    board, imagined, count = known(view).board, cast(Any, view.record)["board"].copy(), 0
    for seat, player in enumerate(board.players[: board.num_players]):
        if not (player.declared or player.barred or player.turns == board.summary.max_laps):
            imagined["players"]["declared"][seat], count = 1, count + 1
            imagined["summary"]["declarations_left"] -= 1
            if round_is_over(imagined):
                return count
    return None


def _ending(view: View) -> str:
    board, tally = known(view).board, known(view).tally
    seats = range(board.num_players)
    winners = [seat for seat in seats if tally.wins[seat]]
    points = int(tally.points[winners[0]])
    words = f"{players(winners)} {'share the win' if winners[1:] else 'wins'}"
    words += f", with {counted(points, 'point')}"
    if any(tally.points[seat] == points and seat not in winners for seat in seats):
        words += " and fewer mistakes than any other with as many"
    if board.summary.rounds_left:
        careless = [seat for seat in seats if board.players[seat].mistakes == MISTAKES_TO_END]
        words += f". A second mistake by {players(careless)} ended the game early"
    return sentence(words)
