"""Learning the weights of `--marks hint` from recognisers' marks and the true sentence ends."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.calibration.logistic import Floats, logit, sigmoid
from speechseg.sentence.decode.mark_weights import TERMS, MarkWeights, Terms, mixture, terms
from speechseg.sentence.decode.marks import Marks

Channel = tuple[Floats, Marks, NDArray[np.bool_]]
"""The model's P(end), the recogniser's marks, and the true ends."""
# Chosen by cross-validation over the dev recordings of Earnings-21 and of the poetry readings.
SHARPNESS, LIKELIHOOD_WEIGHT, PRIOR_WEIGHT = 3.0, 0.3, 0.0005
# A point of F1 counts this many more in a group that is not clearly above the recogniser's own marks.
SHORTFALL_WEIGHT, SHORTFALL_SCALE = 3.0, 0.01
# The centre of the prior, where it is not zero: poor marks leave the model's answer alone, and good ones outweigh it.
PRIOR = {
    "poor_marked_model": 1.0,
    "poor_unmarked_model": 1.0,
    "good_marked": 2.0,
    "good_marked_model": 0.3,
    "good_unmarked": -2.0,
    "good_unmarked_model": 1.0,
}
# Nothing is learnt at an unmarked gap that the model all but rules out.
LEAST_PROBABILITY = 0.02


def fit_mark_weights(groups: Mapping[str, Sequence[Channel]], threshold: float) -> MarkWeights:
    """Maximises the groups' smoothed F1 at `threshold`, with a little likelihood to keep the posteriors meaningful.

    A group is one recogniser on one kind of speech. All count alike, however many words they have, but falling
    below the recogniser's own marks costs extra.
    """
    from scipy.optimize import minimize

    rows, missed = [], np.zeros(len(groups))
    for number, channels in enumerate(groups.values()):
        for end, marks, true in channels:
            marked, punctuated = marks.ends != 0, ~marks.unpunctuated()
            used = marked | (punctuated & (end > LEAST_PROBABILITY))
            missed[number] += np.count_nonzero(true & punctuated & ~used)
            columns = (*terms(end, marked, marks.commas), true, np.full(len(end), number))
            rows.append([column[used] for column in columns])
    gap, channel, true, group = map(np.concatenate, zip(*rows, strict=True))
    values, prior = Terms(gap, channel), np.array([PRIOR.get(name, 0.0) for name in TERMS])
    cut_at = float(logit(np.array(threshold)))
    is_marked = gap[:, 0]
    own_scores = 2 * np.bincount(group, is_marked * true) / (np.bincount(group, is_marked + true) + missed + 1.0)
    share = LIKELIHOOD_WEIGHT / len(groups) / np.bincount(group)[group]

    def loss(weights: Floats) -> tuple[float, Floats]:
        poor, added, reliance = mixture(weights, values)
        margins = poor + reliance * added
        cuts = sigmoid(SHARPNESS * (margins - cut_at))
        total = np.bincount(group, cuts + true, len(groups)) + missed + 1.0
        scores = 2 * np.bincount(group, cuts * true, len(groups)) / total
        shortfall = (own_scores - scores) / SHORTFALL_SCALE
        worth = 1 + SHORTFALL_WEIGHT * sigmoid(shortfall)
        slope = worth[group] * (scores[group] - 2 * true) / total[group] * SHARPNESS * cuts * (1 - cuts)
        slope += share * (sigmoid(margins) - true)
        to_poor, to_good = slope * (1 - reliance), slope * reliance
        gradient = np.concatenate([to_poor @ gap, to_good @ gap, (to_poor * reliance * added) @ channel])
        surprisal, moved = share @ np.logaddexp(0, np.where(true, -margins, margins)), weights - prior
        penalty = PRIOR_WEIGHT * moved @ moved + SHORTFALL_WEIGHT * SHORTFALL_SCALE * np.logaddexp(0, shortfall).sum()
        return surprisal + penalty - scores.sum(), gradient + 2 * PRIOR_WEIGHT * moved

    # A likelier end, or a comma, must never make a cut less likely.
    bounds = [(0 if name.endswith(("model", "comma")) else None, None) for name in TERMS]
    weights = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x
    return dict(zip(TERMS, weights.round(3).tolist(), strict=True))
