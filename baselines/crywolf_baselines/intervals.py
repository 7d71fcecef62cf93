"""Estimates with 95% intervals, taken over deals: the events within one are not independent."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A value, its 95% interval, and the number of deals or occasions that it rests on."""

    value: float
    low: float
    high: float
    count: int

    def as_dict(self) -> dict[str, Any]:
        return {"value": self.value, "ci95": [self.low, self.high], "count": self.count}


def mean_difference(differences: ArrayLike) -> Estimate:
    """The mean of paired differences between -1 and 1, one a deal.

    The variance counts half a deal more at each extreme (after Agresti and Min), so that a few
    deals that happen to agree do not give an interval of no width.
    """
    values = np.asarray(differences, np.float64)
    mean, count = float(values.mean()), len(values)
    squares = float(np.square(values - mean).sum()) + 1 + mean**2
    margin = Z * math.sqrt(squares) / count
    return Estimate(mean, max(mean - margin, -1.0), min(mean + margin, 1.0), count)


def mean_share(shares: ArrayLike) -> Estimate:
    """The mean of values between 0 and 1, one a deal."""
    values = np.asarray(shares, np.float64)
    return rate(values, np.ones(len(values)))


def rate(hits: ArrayLike, occasions: ArrayLike) -> Estimate:
    """All hits over all occasions, given both by deal. There must be an occasion.

    It is Wilson's interval, for the number of independent trials that would be as noisy.
    """
    value, variance, count = _ratio(hits, occasions)
    deals = np.count_nonzero(occasions)
    spread = value * (1 - value)
    trials = spread / variance if spread > 1e-12 and variance > 1e-18 else deals
    centre = (value + Z**2 / (2 * trials)) / (1 + Z**2 / trials)
    margin = Z * math.sqrt(max(spread, 0) / trials + (Z / (2 * trials)) ** 2) / (1 + Z**2 / trials)
    low, high = max(centre - margin, 0.0), min(centre + margin, 1.0)
    return Estimate(value, min(low, value), max(high, value), count)


def ratio(totals: ArrayLike, occasions: ArrayLike) -> Estimate:
    """The mean of any quantity over all occasions, given its totals and the occasions by deal."""
    value, variance, count = _ratio(totals, occasions)
    margin = Z * math.sqrt(variance)
    return Estimate(value, value - margin, value + margin, count)


def _ratio(totals: ArrayLike, occasions: ArrayLike) -> tuple[float, float, int]:
    """The ratio of two sums, its variance by the delta method, and the lower sum."""
    above, below = np.asarray(totals, np.float64), np.asarray(occasions, np.float64)
    count, deals = float(below.sum()), np.count_nonzero(below)
    value = float(above.sum()) / count
    squares = float(np.square(above - value * below).sum())
    return value, squares / count**2 * deals / max(deals - 1, 1), round(count)
