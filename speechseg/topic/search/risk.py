"""Minimum Bayes risk decoding: the boundaries that agree best with the whole posterior, and not only with its mode.

A change of subject often has several plausible sentences to start at. They share its probability, so the best path
passes over it for a lesser change with one sharp cue. Here they add up, since agreement is counted in windows.
"""

from __future__ import annotations

import numpy as np

from speechseg.topic.arrays import Floats, Indices, running_total
from speechseg.topic.search.dynamic import best_path_of
from speechseg.topic.search.lattice import Lattice
from speechseg.topic.search.posterior import posteriors_for_count, segment_posteriors
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import LAST_RESORT, NEAR_WORDS, Objective, Solver

# The unit of these weights is the agreement that one sure boundary earns in the windows. Chosen on the dev sets.
HIT_WORDS = 50

# Among gaps that serve the windows equally, the likeliest is taken. The logarithm ranks even the very unlikely.
EXACT_WEIGHT, LOG_WEIGHT = 0.1, 0.05
# A topic of n words costs BREVITY / n. One of x times the mean length costs `sprawl` × (x - LONG)² once x passes LONG.
BREVITY, LONG = 3.0, 2.0


def window_agreement(lattice: Lattice, places: Indices, posteriors: Floats, window: int) -> tuple[Floats, Floats]:
    """What boundaries add to the expected number of windows that Pk and WindowDiff, on average, count as right.

    That is a gain at each inner candidate, and a band of corrections for neighbours that share a window. It is exact
    while no window holds three boundaries, except that a second one is never rewarded. `places` are the candidates'.
    """
    probes = max(int(places[-1]) - window, 0)
    inner, before, after = _neighbours(lattice, places, window)
    boundaries = _covering(places[1:-1] - window, places[1:-1], posteriors[:-1].sum(axis=1), probes)
    two = _covering(after - window, before, posteriors[inner], probes)
    some = boundaries - two
    two = np.minimum(two, some)
    right_with_one = some - two / 2
    right_with_two = np.minimum((some + two) / 2, right_with_one)
    first, second = running_total(right_with_one - (1 - some)), running_total(right_with_two - right_with_one)

    def total(running: Floats, start: Indices, stop: Indices) -> Floats:
        return running[stop.clip(0, probes)] - running[start.clip(0, probes)]

    corrections = np.zeros(posteriors.shape)
    corrections[inner] = total(second - first, after - window, before)
    return total(first, places[1:-1] - window, places[1:-1]), corrections


def _neighbours(lattice: Lattice, places: Indices, reach: int) -> tuple[tuple[Indices, Indices], Indices, Indices]:
    """The segments under `reach` words with a boundary at each end: their cells in a band, their starts and ends."""
    ends = np.arange(1, lattice.units)
    earliest = np.maximum(np.searchsorted(places, places[ends] - reach, "right"), 1)
    rows, columns = np.nonzero(np.arange(lattice.width) < (ends - earliest)[:, None])
    return (rows, columns), places[rows - columns], places[rows + 1]


def _covering(starts: Indices, stops: Indices, weights: Floats, size: int) -> Floats:
    """For each integer below `size`, the total weight of the ranges that hold it."""
    opened, closed = (np.bincount(edges.clip(0, size), weights, size + 1) for edges in (starts, stops))
    return np.cumsum(opened - closed)[:size]


class RiskSolver(Solver):
    """Reads the objective as a log-probability. Left to itself, the count is the posterior's mean.

    `hit_weight` is the worth of a boundary within `HIT_WORDS` of a true one, beside the agreement in windows.
    """

    def __init__(self, request: Request, objective: Objective, hit_weight: float, sprawl: float = 0.0) -> None:
        super().__init__(request, objective)
        self._hit_weight, self._sprawl = hit_weight, sprawl
        self._found: dict[int, list[int] | None] = {}
        self._chances: dict[int, Floats] = {}

    def best(self, count: int | None) -> list[int] | None:
        start = None
        if count is None:
            lattice, band = self.prepare(None)
            start = segment_posteriors(band, self.objective.penalty, self.objective.temperature)
            count = self.request.nearest_count(round(start.sum()), lattice)
            start = start if self.prepare(count)[1] is band else None
        if count not in self._found:
            self._found[count] = self._decide(count, start)
        self.prepare(count)
        return self._found[count]

    def _decide(self, count: int, start: Floats | None) -> list[int] | None:
        lattice, band = self.prepare(count)
        if count == 1:
            return best_path_of(lattice, band, 1)
        posteriors = posteriors_for_count(band, count, self.objective.penalty, self.objective.temperature, start)
        chances = self._chances[count] = posteriors[:-1].sum(axis=1)
        place = self.request.discourse.place.round().astype(np.intp)
        places, size = place[lattice.positions], max(int(place[-1]), 1)
        window = max(size // count // 2, 1)
        gain, worth = window_agreement(lattice, places, posteriors, window)
        # Where no more boundaries are likely, Pk would have them huddle, to spoil fewer windows.
        worth = np.minimum(worth, 0) / window
        gain = gain / window + EXACT_WEIGHT * chances + LOG_WEIGHT * np.log(chances + 1e-100)
        gain += self._hit_weight * _chance_within(places, chances, places[1:-1] - HIT_WORDS, places[1:-1] + HIT_WORDS)
        worth[:-1] += gain[:, None]
        # A true boundary that is near two of ours is one hit.
        inner, before, after = _neighbours(lattice, places, 2 * HIT_WORDS + 1)
        worth[inner] -= self._hit_weight * _chance_within(places, chances, after - HIT_WORDS, before + HIT_WORDS)
        lengths = np.arange(1, size + 2)
        length_cost = BREVITY / lengths + self._sprawl * np.maximum(lengths * count / size - LONG, 0) ** 2
        worth -= length_cost[lattice.spans(place)]
        # What the objective forbids, or allows only as a last resort, stays so.
        np.add(worth, band, out=worth, where=band < -LAST_RESORT / 2)
        return best_path_of(lattice, worth, count)

    def confidences(self, lattice: Lattice, edges: list[int]) -> list[float]:
        """The expected number of true boundaries near each of these, up to 1."""
        if len(edges) == 2:
            return []
        places = self.request.discourse.place[lattice.positions]
        own, reach = places[edges[1:-1]], np.minimum(np.diff(places[edges]) / 2, NEAR_WORDS)
        near = _chance_within(places, self._chances[len(edges) - 1], own - reach[:-1], own + reach[1:])
        return near.clip(0, 1).tolist()


def _chance_within(places: np.ndarray, chances: Floats, first: np.ndarray, last: np.ndarray) -> Floats:
    """The expected number of boundaries from word `first` to word `last`."""
    totals, inner = running_total(chances), places[1:-1]
    return totals[np.searchsorted(inner, last, "right")] - totals[np.searchsorted(inner, first)]
