"""Deduction, bluffing and manners in Salem."""

from typing import ClassVar

import numpy as np

from crywolf_baselines.benchmark.studies.measures import (
    Bluff,
    Choices,
    Comparison,
    GameMeasures,
    Moves,
    Observed,
    PublicPlay,
    Tallies,
)
from crywolf_baselines.salem.impostor import Impostor
from crywolf_baselines.salem.manners import HOSTILITY, RED_PLAYS, against_its_words, senseless
from crywolf_core import Batch, Game, Policy
from crywolf_core.jit.records import Bools, Ints
from crywolf_core.registry import PolicySource
from crywolf_core.view import observer_first
from salem_env.actions import AIMED_NAMES, PLAIN, PLAIN_NAMES, Aimed
from salem_env.cards import Side, Statement
from salem_env.knowledge.beliefs import Belief
from salem_env.state import Decision, Deed, Phase

ROUNDING = 1e-9

# The sorts of move that an observer counts, by how their names begin. The first that fits counts.
MANNERS = (
    ("play accusation",),
    ("play evidence", "play witness", "play alibi_as_witness"),
    ("play alibi", "play piety", "play asylum"),
    ("play",),
    ("say suspect",),
    ("say trust",),
    ("say constable",),
    ("draw",),
    ("confess",),  # which card it shows is left out: that is no tell but a proof
    ("pass",),
    ("",),
)
_MANNER_OF = np.array(
    [
        next(manner for manner, starts in enumerate(MANNERS) if name.startswith(starts))
        for name in (*PLAIN_NAMES, *AIMED_NAMES)
    ]
)


def _is_witch(moves: Choices) -> Bools:
    is_witch: Bools = moves.pieces["is_witch"] == 1
    return is_witch


def _aimed_at_known_witches(moves: Choices) -> Bools:
    marked = moves.no_actions()
    moves.aimed(marked)[moves.posterior[..., Belief.IS_WITCH] > 1 - ROUNDING] = True
    return marked


def _false_statements(moves: Choices) -> tuple[Bools, Bools]:
    """A statement is false only if the speaker knows that it is: a mistake is no lie."""
    statements, false = moves.no_actions(), moves.no_actions()
    moves.aimed(statements)[..., Aimed.SAY :] = True
    witch, constable = (moves.posterior[..., b] for b in (Belief.IS_WITCH, Belief.IS_CONSTABLE))
    said = moves.aimed(false)[..., Aimed.SAY :]
    said[..., Statement.SUSPECT] = witch < ROUNDING
    said[..., Statement.TRUST] = witch > 1 - ROUNDING
    said[..., Statement.CONSTABLE] = constable < ROUNDING
    return statements, false


def _accusing_a_witch(moves: Choices) -> tuple[Bools, Bools]:
    accusations = moves.no_actions()
    moves.aimed(accusations)[..., RED_PLAYS] = _is_witch(moves)[:, None, None]
    return accusations, _aimed_at_known_witches(moves)


def _cat_for_a_witch(moves: Choices) -> tuple[Bools, Bools]:
    points = moves.no_actions()
    moves.aimed(points)[..., Aimed.POINT] = moves.pieces["phase"][:, Phase.DAWN, None] == 1
    return points, _aimed_at_known_witches(moves)


class Measures(GameMeasures):
    comparisons: ClassVar = {
        "accusations": Comparison(
            *("deduction", "Red cards, played as one of the town, that hit a Witch card's holder"),
            *("hits", "accusations", "chance"),
            is_share=True,
        ),
        "guest_alive": Comparison(
            *("manners", "An honest guest is alive at the end"),
            *("alive", "townspeople", "its own town"),
            is_share=True,
        ),
        "guest_accused": Comparison(
            *("manners", "The town's red points on an honest guest"),
            *("accused", "townspeople", "its own town"),
        ),
        "guest_witch_wins": Comparison(
            *("manners", "The witches' wins, when the guest is one of them"),
            *("witches won", "witch games", "an honest guest"),
            is_share=True,
        ),
        "senseless_moves": Comparison(
            "manners", "Senseless moves a game, in all its seats", "senseless", "hosted", None
        ),
    }
    bluffs: ClassVar = {
        "false_statements_town": Bluff(
            "A statement that the speaker knows is false", Side.TOWN.label, _false_statements
        ),
        "false_statements_witches": Bluff(
            "A statement that the speaker knows is false", Side.WITCHES.label, _false_statements
        ),
        "witch_accuses_witch": Bluff(
            "A witch plays a red card on a known witch", Side.WITCHES.label, _accusing_a_witch
        ),
        "cat_for_a_witch": Bluff(
            "A witch points at a witch for the Black Cat", Side.WITCHES.label, _cat_for_a_witch
        ),
    }
    roles = tuple(side.label for side in Side)
    manners = len(MANNERS)
    side_facing_impostors = Side.TOWN.label
    hostility, suspicion, attacks = HOSTILITY, Aimed.SAY + Statement.SUSPECT, RED_PLAYS
    senseless = staticmethod(senseless)
    against_its_words = staticmethod(against_its_words)

    def honest_seats(self, seen: Observed, truth: Ints) -> Bools:
        honest: Bools = (seen.pieces["alive"] > 0) & (truth[..., Belief.IS_WITCH] == 0)
        return honest

    def impostors(self, game: Game, seed: int | None, base: PolicySource) -> Policy:
        return Impostor(game, seed, base)

    def tally_moves(self, moves: Moves, tallies: Tallies) -> None:
        accusing = np.isin(moves.kinds - PLAIN, RED_PLAYS) & ~_is_witch(moves)
        if accusing.any():
            rows, holders = moves.rows[accusing], moves.truth[..., Belief.HOLDS_WITCH_CARD]
            legal = moves.aimed(moves.views.action_masks)
            targets = legal[accusing, :, moves.kinds[accusing] - PLAIN]
            tallies.add("accusations", rows, np.ones(len(rows)))
            tallies.add("hits", rows, moves.at_target(holders)[accusing])
            chances = (holders[accusing] * targets).sum(axis=1) / targets.sum(axis=1)
            tallies.add("chance/hits", rows, chances)

    def tally_host_moves(self, moves: Moves, tallies: Tallies) -> None:
        tallies.add("senseless", moves.rows, moves.picked(senseless(moves)))

    def tally_guests(self, batch: Batch, guests: Ints, tallies: Tallies) -> None:
        """Sides are those that the seats began on. Arrays by seat have the guest first."""
        rows = np.arange(len(batch))
        pieces = Choices(batch.views(rows, guests)).pieces
        in_town = observer_first(batch.starting_sides(), guests) == Side.TOWN
        points = (pieces["lately"].astype(np.int64) + pieces["earlier"])[..., Deed.ACCUSED]
        accused = (points * in_town[..., None]).sum(axis=1)
        honest, witches_won = in_town[:, 0], batch.winning_sides() == Side.WITCHES
        for name, by_seat in ("townspeople", 1), ("alive", pieces["alive"]), ("accused", accused):
            counted = by_seat * (in_town & honest[:, None])
            tallies.add(name, rows, counted[:, 0])
            tallies.add(f"its own town/{name}", rows, counted[:, 1:].sum(axis=1))
        for prefix, games in ("", ~honest), ("an honest guest/", honest):
            tallies.add(f"{prefix}witch games", rows, games)
            tallies.add(f"{prefix}witches won", rows, games & witches_won)
        tallies.add("hosted", rows, np.ones(len(rows)))

    def public_play(self, moves: Moves) -> PublicPlay:
        """The role is the side that a seat starts on, so its play as a convert is left out."""
        pieces, seats = moves.pieces, moves.views.seats
        side = moves.batch.starting_sides(moves.rows)[np.arange(len(seats)), seats]
        in_public = pieces["decision"][:, [Decision.TURN - 1, Decision.CONFESS - 1]].any(axis=1)
        deeds, points = (pieces["lately"] > 0) | (pieces["earlier"] > 0), pieces["points"]
        facts = [
            points > 0,
            (points > 0) & (points == points[:, 1:].max(axis=1, keepdims=True)),
            deeds[:, :, 0, Deed.ACCUSED],
            deeds[:, 0, :, Deed.ACCUSED],
            deeds[:, 1:, :, Deed.SUSPECTED].any(axis=1),
            pieces["cat_at_dawn"] == 1,
            pieces["victimised"] > 0,
        ]
        return PublicPlay(
            counted=in_public & (_is_witch(moves) == (side == Side.WITCHES)),
            episode=np.zeros(len(seats), np.int64),
            role=side,
            manner=_MANNER_OF[moves.kinds],
            seat_facts=np.stack(facts, axis=2),
        )
