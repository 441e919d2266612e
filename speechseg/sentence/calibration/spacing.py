"""A correction for the likely ends around each gap.

A network judges each gap by itself. On unfamiliar text it then puts two ends close together, or none in a long run,
more often than transcribers do.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.calibration.logistic import Floats, fit_logistic, sigmoid

# In words, on each side. On the subtitles' dev split, more spans or a count of subwords did no better.
SPANS = (2, 6, 24)
# The rate of ends that is assumed beyond the text, and what is added to an expected count before its logarithm.
USUAL_RATE, COUNT_FLOOR = 1 / 16, 0.3
# The precision of the prior, which leaves the log-odds as they are when there is little dev data.
L2_WEIGHT = 30.0
WEIGHT_COUNT = 2 * len(SPANS) + 2


def spacing_features(log_odds: Floats) -> Floats:
    """A row for each gap: its log-odds, and for each span before and then after it, the log of its expected ends over
    the usual number."""
    widest = max(SPANS)
    totals = np.cumsum(np.pad(sigmoid(log_odds), (widest + 1, widest), constant_values=USUAL_RATE))
    at = np.arange(len(log_odds)) + widest + 1
    counts = [totals[at - 1] - totals[at - 1 - span] for span in SPANS]
    counts += [totals[at + span] - totals[at] for span in SPANS]
    usual = USUAL_RATE * np.tile(SPANS, 2)
    return np.column_stack([log_odds, np.log((np.stack(counts, axis=1) + COUNT_FLOOR) / (usual + COUNT_FLOOR))])


def spaced(log_odds: Floats, weights: Sequence[float]) -> Floats:
    return spacing_features(log_odds) @ weights[:-1] + weights[-1]


def fit_spacing(channels: Sequence[tuple[Floats, NDArray[np.bool_]]]) -> tuple[float, ...]:
    """From each channel's calibrated log-odds and true ends. Its last gap is an end in any case, and is left out."""
    features = np.concatenate([spacing_features(log_odds)[:-1] for log_odds, _ in channels])
    ends = np.concatenate([own[:-1] for _, own in channels])
    return tuple(fit_logistic(features, ends, L2_WEIGHT, np.eye(WEIGHT_COUNT)[0]).tolist())
