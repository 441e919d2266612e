"""Pk (Beeferman, Berger and Lafferty 1999) and WindowDiff (Pevzner and Hearst 2002)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class WindowScore:
    """How many of one document's `probes`, each `window` units wide, the hypothesis gets wrong."""

    window: int
    probes: int
    pk_errors: int
    windowdiff_errors: int

    @property
    def pk(self) -> float:
        """The share of probes whose ends lie in one segment on one side and in two on the other."""
        return self.pk_errors / max(self.probes, 1)

    @property
    def windowdiff(self) -> float:
        """The share of probes that span different numbers of boundaries on the two sides."""
        return self.windowdiff_errors / max(self.probes, 1)


def default_window(length: int, segments: int) -> int:
    """Half the mean reference segment, rounded half to even, and at least 1."""
    return max(round(length / segments / 2), 1)


def score_windows(
    reference: Iterable[int], hypothesis: Iterable[int], length: int, window: int | None = None
) -> WindowScore:
    """Score a segmentation of `length` units. A boundary is the index of the unit that starts a segment.

    Boundaries at 0 and at `length` are implied, and ignored if given. A window too wide for the document is narrowed
    to leave one probe. A document of one unit has no probe and scores 0.

    >>> score = score_windows(reference=[4], hypothesis=[5], length=8)
    >>> score.window, score.probes, score.pk_errors
    (2, 6, 2)
    """
    true, found = _inner(reference, length), _inner(hypothesis, length)
    window = min(window or default_window(length, len(true) + 1), max(length - 1, 1))
    probes = max(length - window, 0)
    # Counts change only where a probe's end crosses a boundary, so the cost is independent of `length`.
    crossings = np.concatenate([[0, probes], true, true - window, found, found - window])
    edges = np.unique(np.clip(crossings, 0, probes))
    starts, widths = edges[:-1], np.diff(edges)
    in_true, in_found = (
        np.searchsorted(side, starts + window, "right") - np.searchsorted(side, starts, "right")
        for side in (true, found)
    )
    pk_errors = widths[(in_true > 0) != (in_found > 0)].sum()
    return WindowScore(window, probes, int(pk_errors), int(widths[in_true != in_found].sum()))


def _inner(boundaries: Iterable[int], length: int) -> NDArray[np.int64]:
    return np.array(sorted({int(at) for at in boundaries if 0 < at < length}), dtype=np.int64)
