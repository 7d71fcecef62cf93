"""Weighted sums of the means of several matches, which keep each deal's share in their error."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crywolf_baselines.arena.intervals import Estimate, Z
from crywolf_baselines.benchmark.results import Noise
from crywolf_core.jit.records import Floats

BLOCKS = 251


class Term(NamedTuple):
    by_deal: Floats  # already weighted
    reach: float  # the most that one deal's value can move


@dataclass(frozen=True)
class Blend:
    """`constant` plus each term's mean. A term's key is its deals' seed; terms are independent."""

    terms: Mapping[int, Term]
    constant: float = 0.0

    @classmethod
    def of(cls, seed: int, by_deal: Floats) -> "Blend":
        return cls({seed: Term(by_deal, 1.0)})

    @classmethod
    def mean(cls, blends: Iterable["Blend"]) -> "Blend":
        every = list(blends)
        terms: dict[int, Term] = {}
        for blend in every:
            for seed, term in blend.terms.items():
                so_far = terms.get(seed, Term(np.zeros(1), 0.0))
                terms[seed] = Term(so_far.by_deal + term.by_deal, so_far.reach + term.reach)
        return cls(terms, sum(blend.constant for blend in every)).scaled(1 / len(every))

    def scaled(self, factor: float, origin: float = 0.0) -> "Blend":
        """`factor` times its distance from `origin`."""
        terms = {
            seed: Term(term.by_deal * factor, term.reach * abs(factor))
            for seed, term in self.terms.items()
        }
        return Blend(terms, (self.constant - origin) * factor)

    def half(self, second: bool) -> "Blend":
        """The same sum on half of each match's deals. A lone deal is in both halves."""
        terms = {}
        for seed, (by_deal, reach) in self.terms.items():
            first, rest = np.array_split(by_deal, 2)
            terms[seed] = Term(rest if second and len(rest) else first, reach)
        return Blend(terms, self.constant)

    @property
    def value(self) -> float:
        return self.constant + sum(float(term.by_deal.mean()) for term in self.terms.values())

    @property
    def deals(self) -> int:
        return sum(len(term.by_deal) for term in self.terms.values())

    def margin(self) -> float:
        variance = sum(term.by_deal.var() / len(term.by_deal) for term in self.terms.values())
        return Z * math.sqrt(variance + self._least_variance())

    def estimate(self) -> Estimate:
        return around(self.value, self.margin(), self.deals)

    def noise(self) -> Noise:
        """Its error, summed in blocks of deals that are the same for every policy."""
        blocks = np.zeros(BLOCKS)
        for seed, (by_deal, _) in self.terms.items():
            places = (seed + np.arange(len(by_deal))) % BLOCKS
            blocks += np.bincount(places, (by_deal - by_deal.mean()) / len(by_deal), BLOCKS)
        rounded = [float(f"{block:.3g}") for block in blocks]
        return Noise(blocks=rounded, least_variance=float(f"{self._least_variance():.3g}"))

    def _least_variance(self) -> float:
        """As in `mean_difference`: a few deals that happen to agree still leave doubt."""
        return sum((term.reach / len(term.by_deal)) ** 2 for term in self.terms.values())


def around(value: float, margin: float, count: int) -> Estimate:
    return Estimate(value, value - margin, value + margin, count)


def lowest(candidates: Sequence[Blend]) -> Estimate:
    """The lowest true value, picked on each half of the deals and measured on the other half.

    A plain minimum is too low, since it picks whichever had the worst luck. The two halves'
    errors are not independent here, so the interval is as wide as a single half's.
    """
    if len(candidates) == 1:
        return candidates[0].estimate()
    measured = [
        min(candidates, key=lambda blend: blend.half(not second).value).half(second)
        for second in (False, True)
    ]
    value, margin = np.mean([(half.value, half.margin()) for half in measured], axis=0).tolist()
    return around(value, margin, sum(half.deals for half in measured))
