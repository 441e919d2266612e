"""From a method's objective to boundaries that meet the request, each with a confidence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from speechseg.topic.arrays import Floats, log_sum_exp
from speechseg.topic.cohesion import cohesion_curve
from speechseg.topic.discourse import Discourse
from speechseg.topic.search.count import clear_changes
from speechseg.topic.search.dynamic import best_path, best_path_of, cut_scores
from speechseg.topic.search.lattice import CELLS, Lattice
from speechseg.topic.search.request import Request

# The cost of starting a topic in the middle of a sentence that was cut for length: paid only if nothing else will do.
LAST_RESORT = 1e6
# A confidence is about a boundary within this many words (half a minute), or a quarter of the way to a neighbour.
NEAR_WORDS = 75
# Only a heading earns a gain above this. The author has marked a topic, however short the text.
MARKED_GAIN = 15


@dataclass(frozen=True, eq=False)
class Objective:
    """A segmentation scores the sum of `segments` over its segments, plus `gain` less `penalty` at each boundary."""

    segments: Callable[[Lattice], Floats] | None = None
    gain: Floats | None = None
    penalty: float = 0.0
    temperature: float = 1.0
    """Dividing a score by this makes it a log-probability, for the confidences."""
    most: int | None = None
    """If given, the count that the penalty gives is held to this, and then raised by the document's clear changes."""
    count: int | None = None
    """The count to start from, in place of the one that the penalty gives."""


@dataclass(frozen=True)
class Solution:
    boundaries: Sequence[int]
    confidences: Sequence[float]
    cue_words: tuple[tuple[str, float], ...] = ()


class Solver:
    """One objective on one request, with the band of scores kept between searches."""

    def __init__(self, request: Request, objective: Objective) -> None:
        self.request, self.objective = request, objective
        discourse = request.discourse
        gain = np.zeros(len(discourse) + 1) if objective.gain is None else objective.gain
        self.gain = gain - LAST_RESORT * np.array([False, *(not sentence.complete for sentence in discourse.sentences)])
        self.gain[[0, -1]] = 0
        self._saliency = self.gain
        if objective.gain is None and len(discourse) ** 2 > CELLS:
            self._saliency = self.gain - cohesion_curve(discourse)
        self._lattice: Lattice | None = None

    def prepare(self, count: int | None) -> tuple[Lattice, Floats]:
        """The lattice that suits `count`, and its scores with the gain at each segment's end."""
        lattice, known = self.request.lattice(self._saliency, count), self._lattice
        if known is None or (lattice.units, lattice.width) != (known.units, known.width):
            segments = self.objective.segments
            band = np.zeros((lattice.units, lattice.width)) if segments is None else segments(lattice)
            band += self.gain[lattice.positions[1:], None]
            self._lattice, self._band = lattice, self.request.forbid(lattice, band)
        return lattice, self._band

    def best(self, count: int | None) -> list[int] | None:
        """The boundaries for a count, or for any count at the penalty; None if the limits allow none."""
        if count:
            return best_path_of(*self.prepare(count), count)
        return best_path(*self.prepare(None), self.objective.penalty)

    def boundaries(self, count: int | None = None) -> list[int]:
        """The best boundaries for `count`, else for the request's count, else for the count that scores best."""
        request = self.request
        count = count or request.count
        found = self._nearest(self.objective.count) if self.objective.count and not count else self.best(count)
        if found is None:
            raise request.impossible()
        if count:
            return found
        natural = len(found) + 1
        if self.objective.most:
            most = self.objective.most + int((self.gain[found] > MARKED_GAIN).sum())
            if natural > most and not self.objective.count:
                found = self._nearest(most)
            assert self._lattice is not None
            natural = len(found) + 1 + clear_changes(request.discourse, self._lattice, self._band, found)
        wanted = max(int(min(natural * request.options.granularity, len(request.discourse)) + 0.5), request.fewest)
        return found if wanted == len(found) + 1 else self._nearest(wanted)

    def _nearest(self, wanted: int) -> list[int]:
        return self.boundaries(self.request.nearest_count(wanted, self.request.lattice(self._saliency, wanted)))

    def solution(self, boundaries: Sequence[int] | None = None) -> Solution:
        """The best boundaries, or those given, with their confidences."""
        if boundaries is None:
            boundaries = self.boundaries()
        elif self._lattice is None:
            self.prepare(len(boundaries) + 1)
        assert self._lattice is not None
        edges = np.searchsorted(self._lattice.positions, [0, *boundaries, len(self.request.discourse)]).tolist()
        return Solution(boundaries, self.confidences(self._lattice, edges))

    def confidences(self, lattice: Lattice, edges: list[int]) -> list[float]:
        """`edges` are the candidates at the boundaries, and at both ends of the document."""
        return [self._confidence(lattice, *trio) for trio in zip(edges, edges[1:], edges[2:], strict=False)]

    def _confidence(self, lattice: Lattice, left: int, chosen: int, right: int) -> float:
        """With its neighbours held still, the posterior that the boundary is near here, not elsewhere or absent."""
        band, width = self._band, lattice.width
        places, scores = cut_scores(band, left, right)
        scores -= self.objective.penalty
        absent = band[right - 1, right - left - 1] if right - left <= width else -np.inf
        words = self.request.discourse.place[lattice.positions[left : right + 1]]
        here = words[chosen - left]
        offset = words[places - left] - here
        near = (-offset <= min(NEAR_WORDS, (here - words[0]) / 4)) & (offset <= min(NEAR_WORDS, (words[-1] - here) / 4))
        scores = np.append(scores, absent) / self.objective.temperature
        total = log_sum_exp(scores)
        return 0.0 if total == -np.inf else min(float(np.exp(log_sum_exp(scores[:-1][near]) - total)), 1.0)


def solve(request: Request, objective: Objective) -> Solution:
    return Solver(request, objective).solution()


def peak_objective(discourse: Discourse, height: Floats, threshold: float, spacing: float) -> Objective:
    """For methods that judge each gap alone: take the highest peaks, or with no count all those above `threshold`.

    A peak is a position with no higher peak within `spacing` words. Others rank below every peak.
    """
    place, gain = discourse.place, height - threshold
    spread = max(float(height[1:-1].std()), 1e-6) if len(discourse) > 1 else 1.0
    free = (place >= spacing) & (place <= place[-1] - spacing)
    firsts, stops = np.searchsorted(place, place - spacing, "left"), np.searchsorted(place, place + spacing, "right")
    peaks = np.zeros(len(place), bool)
    for position in np.argsort(-height, kind="stable").tolist():
        if free[position]:
            peaks[position] = True
            free[firsts[position] : stops[position]] = False
    return Objective(gain=np.where(peaks, gain, gain - np.abs(gain).max() * 2 - 10 * spread), temperature=spread)


def peak_spacing(request: Request) -> float:
    """A quarter of the mean topic's length in words where the count is known, else a twentieth of the document."""
    size = request.discourse.size
    return size / request.count / 4 if request.count else min(max(size / 20, 40), 400)
