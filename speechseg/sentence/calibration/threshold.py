"""Choosing, on held-out data, the posterior from which a gap is cut."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.method import NONE, QUESTION, STATEMENT, Example, Posteriors, SentenceMethod

CANDIDATES = np.arange(1, 200) / 200
# F1 is a ragged function of the threshold, and its single highest point is mostly the luck of the dev set.
SMOOTHING = 0.03


def end_probability(posteriors: Posteriors) -> NDArray[np.floating]:
    return posteriors[:, STATEMENT] + posteriors[:, QUESTION]


def held_out(method: SentenceMethod, examples: Sequence[Example]) -> tuple[NDArray[np.floating], NDArray[np.bool_]]:
    """P(end) and the truth at every gap but each channel's last, where there is nothing to decide."""
    return (
        np.concatenate([end_probability(method.posteriors(example.gaps))[:-1] for example in examples]),
        np.concatenate([example.labels[:-1] != NONE for example in examples]),
    )


def _f1_curve(
    probabilities: NDArray[np.floating], ends: NDArray[np.bool_], thresholds: NDArray[np.floating]
) -> NDArray[np.floating]:
    cuts = len(probabilities) - np.searchsorted(np.sort(probabilities), thresholds)
    hits = ends.sum() - np.searchsorted(np.sort(probabilities[ends]), thresholds)
    return 200 * hits / np.maximum(cuts + ends.sum(), 1)


def f1_at(probabilities: NDArray[np.floating], ends: NDArray[np.bool_], threshold: float) -> float:
    """F1, in percent, of cutting wherever P(end) >= threshold."""
    return float(_f1_curve(probabilities, ends, np.array([threshold]))[0])


def best_threshold(probabilities: NDArray[np.floating], ends: NDArray[np.bool_]) -> float:
    """The threshold with the best F1 once the curve is smoothed, among those within half a point of the very best."""
    curve = _f1_curve(probabilities, ends, CANDIDATES)
    kernel = np.exp(-0.5 * ((CANDIDATES[:, None] - CANDIDATES) / SMOOTHING) ** 2)
    smooth = np.where(curve >= curve.max() - 0.5, kernel @ curve / kernel.sum(axis=1), -1)
    tied = CANDIDATES[smooth >= smooth.max() - 1e-6]
    return float(tied[np.abs(tied - 0.5).argmin()])
