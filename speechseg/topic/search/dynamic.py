"""Exact dynamic programming over a band of segment scores (Eisenstein and Barzilay 2008, §3.3).

B(t) = max over t' < t of B(t') + b(t', t). A forbidden segment scores minus infinity. Both searches return the
positions of the boundaries, or None where no segmentation is allowed.
"""

import numpy as np

from speechseg.topic.arrays import Floats, Indices
from speechseg.topic.search.lattice import Lattice

# Boundary k is sought within this many mean topic lengths of where even spacing puts it, which keeps the time linear
# for hundreds of topics, and leaves nothing out for fewer than this.
CORRIDOR = 64


def best_path(lattice: Lattice, band: Floats, penalty: float) -> list[int] | None:
    """The best segmentation of any count, when each segment costs `penalty`."""
    units, width = band.shape
    # Stored backwards, so that the slice for a row of the band is contiguous: entry units - t holds B(t).
    best = np.full(units + width, -np.inf)
    best[units] = 0
    lengths = [0] * (units + 1)
    for end in range(1, units + 1):
        totals = best[units - end + 1 : units - end + 1 + width] + band[end - 1]
        choice = int(totals.argmax())
        best[units - end], lengths[end] = totals[choice] - penalty, choice + 1
    if best[0] == -np.inf:
        return None
    boundaries, end = [], units
    while (end := end - lengths[end]) > 0:
        boundaries.append(int(lattice.positions[end]))
    return boundaries[::-1]


def best_path_of(lattice: Lattice, band: Floats, count: int, corridor: int = CORRIDOR) -> list[int] | None:
    """The best segmentation into exactly `count` segments."""
    units = lattice.units
    if count > units:
        return None
    best = np.append(0, np.full(units, -np.inf))
    choices = []
    for segment in range(1, count + 1):
        first = units if segment == count else max(segment, (segment - corridor) * units // count)
        last = min(units - count + segment, (segment + corridor) * units // count + 1)
        totals = lattice.at_starts(best, -np.inf)[first - 1 : last] + band[first - 1 : last]
        choice = totals.argmax(axis=1)
        best = np.full(units + 1, -np.inf)
        best[first : last + 1] = totals[np.arange(len(choice)), choice]
        choices.append((first, choice.astype(np.int32)))
    if best[units] == -np.inf:
        return None if corridor >= count else best_path_of(lattice, band, count, 4 * corridor)
    boundaries, end = [], units
    for first, choice in choices[:0:-1]:
        end -= int(choice[end - first]) + 1
        boundaries.append(int(lattice.positions[end]))
    return boundaries[::-1]


def cut_scores(band: Floats, left: int, right: int) -> tuple[Indices, Floats]:
    """The candidates between two others, and the score of the two segments that a cut at each makes."""
    width = band.shape[1]
    places = np.arange(max(left + 1, right - width), min(right, left + width + 1))
    return places, band[places - 1, places - left - 1] + band[right - 1, right - places - 1]
