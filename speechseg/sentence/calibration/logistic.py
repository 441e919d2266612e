"""From scores to probabilities: Platt's scaling, for one score or for several."""

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.method import Posteriors

Floats = NDArray[np.floating]
LEAST_PROBABILITY = 1e-6


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(scores, -30, 30)))


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(np.asarray(probabilities, np.float64), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return np.log(clipped / (1 - clipped))


def three_way(end: Floats, question: Floats | float) -> Posteriors:
    """Posteriors over none, statement and question from P(end) and P(question | end)."""
    return np.stack([1 - end, end * (1 - question), end * question], axis=1)


def fit_logistic(
    scores: Floats, targets: NDArray[np.bool_], strength: float | Floats = 1.0, centre: Floats | None = None
) -> Floats:
    """Weights w, with the intercept last, for P(target) = sigmoid(w · [scores, 1]), by Newton's method.

    A Gaussian prior of precision `strength` is centred on `centre`, by default the plain mean of the scores. With
    little held-out data, or a single class in it, the scores are therefore left much as they were.
    """
    design = np.column_stack([scores, np.ones(len(scores))]).astype(np.float64)
    if centre is None:
        centre = np.append(np.full(scores.shape[1], 1 / scores.shape[1]), 0.0)

    def loss(weights: Floats) -> float:
        margins = design @ weights
        penalty = np.sum(strength * (weights - centre) ** 2) / 2
        return np.logaddexp(0, np.where(targets, -margins, margins)).sum() + penalty

    weights = np.zeros_like(centre)
    current = loss(weights)
    for _ in range(100):
        fitted = sigmoid(design @ weights)
        gradient = design.T @ (fitted - targets) + strength * (weights - centre)
        curvature = (design.T * (fitted * (1 - fitted))) @ design + strength * np.eye(len(weights))
        step = np.linalg.solve(curvature, gradient)
        if step @ gradient < 1e-8:
            break
        while (after := loss(weights - step)) > current and np.abs(step).max() > 1e-12:
            step /= 2
        weights, current = weights - step, after
    return weights
