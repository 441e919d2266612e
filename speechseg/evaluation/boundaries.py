"""Counts of found and missed boundaries, and the rates that follow from them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, slots=True)
class Counts:
    """The outcome of a decision at each of `gaps` gaps. Counts add, so that rates are pooled and never averaged.

    Rates are fractions. With no boundary on either side precision, recall and F1 are 1 and the errors 0.

    >>> counts = Counts(hits=3, misses=1, false_alarms=0, gaps=20) + Counts(3, 1, 2, 20)
    >>> counts.precision, counts.recall, counts.f1, counts.error_rate, counts.nist_error
    (0.75, 0.75, 0.75, 0.1, 0.5)
    """

    hits: int = 0
    misses: int = 0
    false_alarms: int = 0
    gaps: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.hits + other.hits,
            self.misses + other.misses,
            self.false_alarms + other.false_alarms,
            self.gaps + other.gaps,
        )

    @property
    def reference(self) -> int:
        return self.hits + self.misses

    @property
    def found(self) -> int:
        return self.hits + self.false_alarms

    @property
    def errors(self) -> int:
        return self.misses + self.false_alarms

    @property
    def precision(self) -> float:
        return self._share(self.hits, self.found)

    @property
    def recall(self) -> float:
        return self._share(self.hits, self.reference)

    @property
    def f1(self) -> float:
        return self._share(2 * self.hits, self.reference + self.found)

    @property
    def error_rate(self) -> float:
        """(misses + false alarms) / gaps."""
        return self.errors / max(self.gaps, 1)

    @property
    def nist_error(self) -> float:
        """(misses + false alarms) / reference boundaries, or / 1 if there are none. It can exceed 1."""
        return self.errors / max(self.reference, 1)

    def _share(self, part: int, whole: int) -> float:
        return part / whole if whole else float(not self.errors)


def count_boundaries(reference: ArrayLike, hypothesis: ArrayLike) -> Counts:
    """Compare two labellings of the same gaps; any label but zero is a boundary.

    Every gap given is scored, so leave out the one after a channel's last word, which any system gets right.

    >>> count_boundaries([0, 1, 0, 2], [0, 2, 1, 0])
    Counts(hits=1, misses=1, false_alarms=1, gaps=4)
    """
    true, found = np.asarray(reference) != 0, np.asarray(hypothesis) != 0
    if true.shape != found.shape:
        raise ValueError(f"{true.size} reference gaps but {found.size} hypothesis gaps")
    hits = int(np.count_nonzero(true & found))
    return Counts(hits, int(true.sum()) - hits, int(found.sum()) - hits, true.size)
