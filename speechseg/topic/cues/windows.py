"""Sums over the stretches on either side of each position."""

import numpy as np
from numpy.typing import NDArray

from speechseg.topic.arrays import Floats, Indices


def before_and_after(totals: NDArray, at: Indices, window: int) -> tuple[Floats, Floats]:
    """From a running total, the sums of the `window` values before each index and of those from it on."""
    return totals[at] - totals[np.maximum(at - window, 0)], totals[np.minimum(at + window, len(totals) - 1)] - totals[
        at
    ]


def contrasts(name: str, values: NDArray, at: Indices, window: int) -> dict[str, Floats]:
    """How far the mean of `values` on each side is from their mean overall. Past either end it is the overall mean."""
    centred = values - values.mean() if len(values) else values
    before, after = before_and_after(np.append(0, np.cumsum(centred)), at, window)
    return {f"{name}_before_{window}": before / window, f"{name}_after_{window}": after / window}
