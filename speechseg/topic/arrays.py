"""Array types and small operations that the topic modules share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


def ranges(firsts: Indices, sizes: Indices) -> Indices:
    """Several runs of integers, end to end.

    >>> ranges(np.array([5, 0]), np.array([2, 3]))
    array([5, 6, 0, 1, 2])
    """
    return np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def running_total(values: NDArray) -> NDArray:
    """Entry i is the sum of the first i values, so there is one entry more."""
    return np.concatenate([np.zeros(1, np.intp), np.cumsum(values)])


def ratio(numerator: NDArray, denominator: NDArray) -> Floats:
    """The quotient, and 0 where the denominator is."""
    return np.divide(
        numerator, denominator, out=np.zeros(np.broadcast(numerator, denominator).shape), where=denominator != 0
    )


def standardised(values: NDArray, floor: float = 1e-6) -> Floats:
    """Z-scores clipped to ±4, with 0 for NaN. `floor` is the least spread, so that noise is not blown up."""
    known = ~np.isnan(values)
    if not known.any():
        return np.zeros(len(values))
    return np.clip(np.nan_to_num((values - values[known].mean()) / max(values[known].std(), floor)), -4, 4)


def log_sum_exp(values: Floats) -> float:
    return float(np.logaddexp.reduce(values))
