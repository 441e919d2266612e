"""Learning the weights of `--marks hint` from recognisers' marks and the true sentence ends."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.calibration.logistic import fit_logistic, logit, sigmoid
from speechseg.sentence.decode.mark_weights import TERMS, MarkWeights, terms
from speechseg.sentence.decode.marks import Marks

Channel = tuple[NDArray[np.floating], Marks, NDArray[np.bool_]]
"""The model's P(end), the recogniser's marks, and the true ends."""
# Chosen by cross-validation over the dev recordings of Earnings-21 and of the poetry readings.
SHARPNESS, LIKELIHOOD_WEIGHT, ROUNDS, WANTED_LEAD = 3.0, 0.5, 4, 0.01
# Nothing is learnt at an unmarked gap that the model all but rules out.
LEAST_PROBABILITY = 0.02


def fit_mark_weights(groups: Mapping[str, Sequence[Channel]], threshold: float) -> MarkWeights:
    """Maximises the groups' smoothed F1 at `threshold`, with a little likelihood to keep the posteriors meaningful.

    A group is one recogniser on one kind of speech. One that trails its own marks or the model alone counts
    double in the next round, since a user can always fall back on either.
    """
    from scipy.optimize import minimize

    rows = []
    for number, channels in enumerate(groups.values()):
        for end, marks, true in channels:
            marked = marks.ends != 0
            used = marked | (~marks.bare & (end > LEAST_PROBABILITY))
            values = terms(end, marked, marks.commas, ~marks.bare)[used]
            rows.append((values, true[used], marked[used], end[used], np.full(len(values), number)))
    values, true, marked, end, group = map(np.concatenate, zip(*rows, strict=True))
    cut_at, importance = float(logit(np.array(threshold))), np.ones(len(groups))

    def f1(cuts: NDArray[np.floating]) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        total = np.bincount(group, cuts + true, len(groups)) + 1.0
        return 2 * np.bincount(group, cuts * true, len(groups)) / total, total

    def loss(weights: NDArray[np.floating]) -> tuple[float, NDArray[np.floating]]:
        margins = values @ weights
        cuts = sigmoid(SHARPNESS * (margins - cut_at))
        scores, total = f1(cuts)
        slope = (importance / total)[group] * (scores[group] - 2 * true) * SHARPNESS * cuts * (1 - cuts)
        slope += LIKELIHOOD_WEIGHT * (sigmoid(margins) - true) / len(true)
        surprisal = np.logaddexp(0, np.where(true, -margins, margins)).mean()
        return LIKELIHOOD_WEIGHT * surprisal - importance @ scores, slope @ values

    *start, intercept = fit_logistic(values, true, centre=np.zeros(len(TERMS) + 1))
    weights = np.array(start) + intercept * np.array([name.endswith("bias") for name in TERMS])
    wanted = np.maximum(f1(1.0 * marked)[0] + WANTED_LEAD, f1(1.0 * (end >= threshold))[0])
    for _ in range(ROUNDS):
        weights = minimize(loss, weights, jac=True, method="L-BFGS-B").x
        behind = f1(1.0 * (values @ weights >= cut_at))[0] < wanted
        importance = np.where(behind, 2 * importance, importance)
        importance /= importance.mean()
    return dict(zip(TERMS, weights.round(3).tolist(), strict=True))
