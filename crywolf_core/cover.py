"""Covers: the views that seats with something to hide would have if they had nothing to hide."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from crywolf_core.engine.store import Store
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints

#: A game's kernel `(memory, logs, lengths, rows, seats, digests, possible, out_memory, out_logs,
#: out_lengths, covered)`. For each of `rows` it writes, into the zeroed outputs, the seat's cover
#: and sets `covered`, or else it writes what the seat knows. `digests` and `possible`, by game and
#: seat, are its own to remember which stories the evidence allows. The digests start at -1.
WriteCovers = Callable[[Bytes, Ints, Ints, Ints, Ints, Ints, Bools, Bytes, Ints, Ints, Bools], None]


class _Findings:
    """What has been worked out about one store's covers, by game and seat, and on what evidence."""

    def __init__(self, source: Store) -> None:
        game = source.game
        viewers = len(source.memory), game.num_players
        self.story_digests = np.full(viewers, -1, np.int64)
        self.possible = np.zeros(viewers, np.bool_)
        self.belief_digests = np.full(viewers, -1, np.int64)
        self.beliefs = np.zeros((*viewers, game.num_seats, len(game.belief_names)))


_FINDINGS: WeakKeyDictionary[Store, _Findings] = WeakKeyDictionary()


class CoverStore(Store):
    """One record for each view: its cover where `covered` says so, and otherwise the view."""

    most_note_bytes = 0  # it would be gone before they were read

    def __init__(self, source: Store, rows: Ints, seats: Ints, write_covers: WriteCovers) -> None:
        super().__init__(source.game, len(rows), source.keeps_logs)
        if source not in _FINDINGS:
            _FINDINGS[source] = _Findings(source)
        self._findings = findings = _FINDINGS[source]
        self._source_rows = rows.copy()
        self.covered: Bools = np.zeros(len(rows), np.bool_)
        if self.keeps_logs:
            self.make_room(int(source.lengths[rows].max(initial=0)))
        write_covers(
            source.memory,
            source.logs,
            source.lengths,
            rows,
            seats,
            findings.story_digests,
            findings.possible,
            self.memory,
            self.logs,
            self.lengths,
            self.covered,
        )

    def beliefs(self, rows: Ints, seats: Ints) -> Floats:
        """This store lasts for one move, so it borrows a cache that lasts as long as its source."""
        findings, places = self._findings, (self._source_rows[rows], seats)
        digests, _, cache = self.belief_cache()
        digests[rows, seats] = findings.belief_digests[places]
        cache[rows, seats] = findings.beliefs[places]
        beliefs = super().beliefs(rows, seats)
        findings.belief_digests[places], findings.beliefs[places] = digests[rows, seats], beliefs
        return beliefs
