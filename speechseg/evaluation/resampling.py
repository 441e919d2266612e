"""Bootstrap intervals and a paired test, for any score that is computed from sums over units (Koehn 2004)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SAMPLES, SEED = 2000, 0

Rows = NDArray[np.float64]
Statistic = Callable[[Rows], Rows]
"""Maps sums of shape (samples, columns) to scores of shape (samples,)."""
Interval = tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """One system's score less another's, on the same units."""

    difference: float
    interval: Interval
    p_value: float


def bootstrap_interval(units: Rows, statistic: Statistic) -> Interval | None:
    """The central 95% of the scores of resampled `units` (one to a row); None with fewer than two."""
    if len(units) < 2:
        return None
    random = np.random.default_rng(SEED)
    sums = np.array([units[random.integers(len(units), size=len(units))].sum(axis=0) for _ in range(SAMPLES)])
    low, high = np.percentile(statistic(sums), [2.5, 97.5])
    return float(low), float(high)


def compare_paired(first: Rows, second: Rows, statistic: Statistic) -> Comparison | None:
    """A two-sided test by approximate randomisation (Noreen 1989); None with fewer than two units.

    If the systems are alike, it does not matter which of them a unit's counts came from. The p-value is the share
    of random exchanges that leave a difference at least as large as the one observed.
    """

    def difference(sums: Rows) -> Rows:
        ours, theirs = np.hsplit(sums, 2)
        return statistic(ours) - statistic(theirs)

    both = np.hstack([first, second])
    interval = bootstrap_interval(both, difference)
    if interval is None:
        return None
    totals, exchange = both.sum(axis=0, keepdims=True), np.hstack([second, first]) - both
    observed = float(difference(totals)[0])
    random = np.random.default_rng(SEED)
    exchanged = totals + np.array([exchange[random.random(len(both)) < 0.5].sum(axis=0) for _ in range(SAMPLES)])
    as_large = np.count_nonzero(np.abs(difference(exchanged)) >= abs(observed) - 1e-12)
    return Comparison(observed, interval, (int(as_large) + 1) / (SAMPLES + 1))
