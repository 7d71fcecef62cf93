"""A game's compiled rules, joined to the core's loops."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crywolf_core import loops
from crywolf_core.compiler import Function, specialise
from crywolf_core.primitives import CACHE_LINE, reader
from crywolf_core.records import Bytes, Floats, Ints, Mask, Seat
from crywolf_core.world import MAX_PLAYERS, World


class Engine:
    """The kernels that make a game. `module` is the one that imports them all.

    - `start(world)` begins a game in a blank record that has the options and the seed.
    - `apply(world, seat, decision, action)` plays a legal action and asks for the next one.
    - `mark_legal(table, mind, seat, mask)` sets the acting seat's legal actions in a zeroed mask.
    - `encode(table, mind, seat, observation)` writes every byte of the base observation.
    - `write_truth(world, out)` and `write_beliefs(table, mind, seat, out)` write one row a seat.
    - `evidence_digest(table, mind)` is a key that changes whenever the seat's beliefs could.
    - `imagine(world, seat)` fills in a record that holds only the table and that seat's mind.

    `hot` is how many leading bytes of the table and of a mind most steps touch.
    """

    def __init__(
        self,
        module: str,
        world: type[World],
        *,
        start: Callable[[Any], None],
        apply: Callable[[Any, Seat, int, int], None],
        mark_legal: Callable[[Any, Any, Seat, Mask], None],
        encode: Callable[[Any, Any, Seat, Bytes], None],
        write_truth: Callable[[Any, Ints], None],
        write_beliefs: Callable[[Any, Any, Seat, Floats], None],
        evidence_digest: Callable[[Any, Any], int],
        imagine: Callable[[Any, Seat], None],
        hot: tuple[int, int],
    ) -> None:
        self.world = world
        names: dict[str, Any] = {
            "world_at": reader(world),
            "start": start,
            "apply": apply,
            "mark_legal": mark_legal,
            "encode": encode,
            "write_truth": write_truth,
            "write_beliefs": write_beliefs,
            "evidence_digest": evidence_digest,
            "imagine": imagine,
            "HOT_BYTES": _hot_bytes(world, *hot),
        }

        def build(template: Function) -> Function:
            return specialise(template, module, names)

        names |= {step.__name__: build(step) for step in (loops.deal, loops.act, loops.look)}
        self.reset_games = build(loops.reset_games)
        self.step_game = build(loops.step_game)
        self.step_games = build(loops.step_games)
        self.observe_games = build(loops.observe_games)
        self.decision_keys = build(loops.decision_keys)
        self.truths = build(loops.truths)
        self.update_beliefs = build(loops.update_beliefs)
        self.redact = build(loops.redact)
        self.sample_games = build(loops.sample_games)


def _hot_bytes(world: type[World], table_bytes: int, mind_bytes: int) -> Ints:
    """For each seat that could act, an offset in each cache line that its step will touch."""
    minds = world.fields["minds"]

    def lines(start: int, size: int) -> range:
        return range(start, start + size + CACHE_LINE, CACHE_LINE)

    def mind(seat: int) -> range:
        return lines(world.offset_of("minds") + seat % minds.shape[0] * minds.kind.size, mind_bytes)

    shared = [0, *lines(world.offset_of("tally"), CACHE_LINE)]
    shared += lines(world.offset_of("table"), table_bytes)
    return np.array([[*shared, *mind(seat), *mind(seat + 1)] for seat in range(MAX_PLAYERS)])
