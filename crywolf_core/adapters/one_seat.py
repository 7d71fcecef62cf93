"""Many games, each with one learning seat among opponents: what every single-agent adapter runs on.

A game's seed fixes its deal, the learner's seat, the seating and the bots' dice, so a game goes the
same way alone and in a batch of any size.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from crywolf_core.adapters.illegal import ON_ILLEGAL, warn_of_replacement
from crywolf_core.adapters.opponents import Mix, weighted_policies
from crywolf_core.engine.chance import (
    Stream,
    below,
    mix,
    mix_each,
    random_legal_action,
    weighted_index,
)
from crywolf_core.engine.world import MAX_PLAYERS, NOBODY
from crywolf_core.game import Game
from crywolf_core.inputs.checks import integer_vector, one_of, shown, whole_number
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask
from crywolf_core.lineup import CALLER, Lineup
from crywolf_core.registry import default_policy, load_policy, make_game, policy_name
from crywolf_core.seeds import checked_seed
from crywolf_core.state import State

#: The one action that the mask of a finished game allows. It does nothing.
NO_OP = 0


class OneSeatGames:
    """The learner is to act in every game that is not over. Nothing here resets by itself.

    A game may end before the learner's first move. It then takes one `NO_OP` step, which pays its
    return: dealing again instead would bias every average.
    """

    def __init__(
        self,
        game: Game | str,
        size: int,
        opponents: Mix | None = None,
        seat: int | None = None,
        on_illegal: str = "replace",
        keep_states: bool = False,
        threads: int = 1,
        **options: Any,
    ) -> None:
        if isinstance(game, Game):
            game = game.with_options(**options)
        else:
            game = make_game(game, **options)
        self.game = game
        last_seat = game.num_players - 1
        self._seat = NOBODY if seat is None else whole_number("seat", seat, 0, last_seat)
        self.on_illegal = one_of("on_illegal", on_illegal, ON_ILLEGAL)
        if opponents is None:
            opponents = default_policy(game)
        sources, weights = zip(*weighted_policies(opponents), strict=True)
        policies = [load_policy(source, game) for source in sources]
        keep_events = any(policy.needs_events for policy in policies)
        self.batch = game.batch(size, threads=threads, autoreset=False, keep_events=keep_events)
        self.lineup = Lineup(self.batch, policies, list(map(policy_name, sources)))
        self._weights = np.array(weights)
        self.size = self.batch.size
        self.rows = np.arange(self.size)
        self.seats = np.zeros(self.size, np.int64)
        self.observation_space = spaces.Box(0, 1, (game.layout.size,), np.float32)
        self.action_space: Any = spaces.Discrete(game.num_actions)
        self._high = observation_scale(game)
        self._paid = np.zeros(self.size)
        self._states: dict[int, State] | None = {} if keep_states else None
        self._has_started = self._has_warned = False

    def reset(
        self,
        rows: Ints,
        seeds: Sequence[int | None] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Start new games and play up to the learner. Without a seed, a row gets its next game."""
        if options is not None and not isinstance(options, Mapping):
            raise TypeError(f"options must be a mapping, not {shown(options)}")
        if not self._has_started and len(rows) < self.size:
            raise RuntimeError("reset every env before resetting only some")
        self._deal(rows, seeds, (options or {}).get("position"))
        self._has_started = True
        self._play_opponents(rows)

    def step(self, actions: ArrayLike, restart: Ints | None = None) -> tuple[Floats, Bools]:
        """Play up to the learner's next decision. Returns its rewards, and which were illegal.

        The finished games `restart` are dealt anew in the same pass, and pay nothing yet.
        """
        self.check_started()
        moves = integer_vector("actions", actions, self.size).copy()
        illegal = self._replace_illegal(moves)
        self.batch.step(moves)
        self._follow(CALLER, self.rows, moves)
        if restart is not None and len(restart):
            self._deal(restart)
        self._play_opponents(self.rows)
        rewards: Floats = self._returns(self.rows) - self._paid
        if restart is not None:
            rewards[restart] = 0
        self._paid += rewards
        return rewards, illegal

    def endings(self) -> tuple[Bools, Bools]:
        """Which games are terminated, and which truncated."""
        truncated = self.batch.store.column("board", "truncated") == 1
        return (self.batch.current_players == NOBODY) & ~truncated, truncated

    def observations(self, rows: Ints) -> Floats:
        """The learner's observations, scaled to [0, 1]."""
        scaled = np.empty((len(rows), len(self._high)), np.float32)
        _scale(self.batch.observations, rows, self._high, scaled)
        over = (self.batch.current_players[rows] == NOBODY).nonzero()[0]
        if len(over):
            last_looks, _ = self.batch.store.observe(rows[over], self.seats[rows[over]])
            scaled[over] = last_looks / self._high
        return scaled

    def masks(self, rows: Ints) -> Mask:
        self.check_started()
        masks = self.batch.action_masks[rows]
        masks[self.batch.current_players[rows] == NOBODY, NO_OP] = 1
        return masks

    def state(self, row: int) -> State:
        """A State that follows a game, with its start and its moves. Read it; do not step it."""
        self.check_started()
        if self._states is None:
            raise ValueError("this env keeps no states; make it with keep_states=True")
        return self._states[whole_number("index", row, 0, self.size - 1)]

    def check_started(self) -> None:
        if not self._has_started:
            raise RuntimeError("call reset() before using the env")

    def _deal(
        self, rows: Ints, given: Sequence[int | None] | None = None, position: Any = None
    ) -> None:
        seeds = self.batch.seeds(rows)
        mix_each(seeds, int(Stream.NEXT_GAME), seeds)
        for index, seed in enumerate(given or ()):
            if seed is not None:
                seeds[index] = checked_seed(seed)
        states = []
        if position is not None or self._states is not None:
            states = [self.game.new_state(seed, position) for seed in seeds.tolist()]
        if position is None:
            self.batch.reset(rows, seeds)
        else:
            self.batch.load(states, rows)
        if self._states is not None:
            self._states.update(zip(rows.tolist(), states, strict=True))
        _seat_players(rows, seeds, self._seat, self._weights, self.seats, self.lineup.seating)
        self._paid[rows] = self._returns(rows)
        self.lineup.reset(rows)

    def _play_opponents(self, rows: Ints) -> None:
        self.lineup.play(rows, None if self._states is None else self._follow)

    def _follow(self, _holder: int, rows: Ints, actions: Ints) -> None:
        if self._states is not None:
            for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
                if not self._states[row].is_over:
                    self._states[row].apply(action)

    def _replace_illegal(self, actions: Ints) -> Bools:
        illegal = np.zeros(self.size, np.bool_)
        if self.on_illegal == "raise":
            return illegal  # the batch will refuse them
        if _mark_illegal(self.batch.action_masks, self.batch.current_players, actions, illegal):
            rows = illegal.nonzero()[0]
            if not self._has_warned:
                self._has_warned = True
                warn_of_replacement(int(actions[rows[0]]))
            views = self.batch.views(rows)
            _draw_replacements(rows, views.keys, views.action_masks, actions)
        return illegal

    def _returns(self, rows: Ints) -> Floats:
        returns: Floats = self.batch.store.column("tally", "returns")[rows, self.seats[rows]]
        return returns


def observation_scale(game: Game) -> Floats:
    """What the one-seat envs divide each byte of an observation by."""
    return np.maximum(game.layout.high, 1).astype(np.float32)


@kernel
def _seat_players(
    rows: Ints, seeds: Ints, fixed_seat: int, weights: Floats, seats: Ints, seating: Ints
) -> None:
    """Draw each game's learning seat, and a policy for every seat."""
    players = seating.shape[1]
    for index in range(len(rows)):
        key = mix(mix(seeds[index], Stream.POLICY), MAX_PLAYERS)  # no seat's stream
        seats[rows[index]] = below(key, players) if fixed_seat == NOBODY else fixed_seat
        for seat in range(players):
            seating[rows[index], seat] = weighted_index(mix(key, seat), weights)
        seating[rows[index], seats[rows[index]]] = CALLER


@kernel
def _mark_illegal(masks: Mask, players: Ints, actions: Ints, illegal: Bools) -> bool:
    found = False
    for row, action in enumerate(actions):
        if players[row] != NOBODY and not (0 <= action < masks.shape[1] and masks[row, action]):
            illegal[row] = found = True
    return found


@kernel
def _draw_replacements(rows: Ints, keys: Ints, masks: Mask, actions: Ints) -> None:
    for index in range(len(rows)):
        key = mix(keys[index], Stream.RANDOM_ACTION)
        actions[rows[index]] = random_legal_action(key, masks[index])


@kernel
def _scale(observations: Bytes, rows: Ints, high: Floats, scaled: Floats) -> None:
    for index in range(len(rows)):
        source, target = observations[rows[index]], scaled[index]
        for feature in range(len(high)):
            target[feature] = np.float32(source[feature]) / high[feature]
