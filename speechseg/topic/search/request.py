"""A document together with the count and the lengths that its topics must have."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from speechseg.errors import InputError
from speechseg.topic.arrays import Flags, Floats
from speechseg.topic.discourse import Discourse
from speechseg.topic.options import TopicOptions
from speechseg.topic.search.dynamic import best_path
from speechseg.topic.search.lattice import Lattice, plan_lattice

TOLERANCE = 1e-6


@dataclass(eq=False)
class Request:
    discourse: Discourse
    options: TopicOptions

    def __post_init__(self) -> None:
        self.count = self.discourse.document.count
        self.shortest, self.longest = self.options.min_duration or 0.0, self.options.max_duration or np.inf
        self.warnings: list[str] = []
        starts, ends = self.discourse.clock
        self.duration = float(ends[-1] - starts[0])
        self.fewest = self.options.min_count if self.count is None else self.count
        if self.fewest < self.options.min_count:
            raise self.error(f"the number of topics is {self.count}, but must be at least {self.options.min_count}")
        if self.fewest > len(self.discourse):
            sentences = f"{len(self.discourse)} sentence{'s' * (len(self.discourse) != 1)}"
            raise self.error(f"cannot make {self.fewest} topics from {sentences}")
        if self.fewest == 1 and self.duration < self.shortest:
            self.warnings.append(f"the recording lasts {self.duration:.0f} s, less than the minimum topic duration")
            self.shortest = self.duration

    @property
    def limited(self) -> bool:
        return self.shortest > 0 or self.longest < np.inf

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.discourse.document.recording)

    def impossible(self) -> InputError:
        limits = [f"at least {self.shortest:g} s"] * (self.shortest > 0)
        limits += [f"at most {self.longest:g} s"] * (self.longest < np.inf)
        number = f"{self.count} " if self.count else f"{self.fewest} or more " * (self.fewest > 1)
        return self.error(
            f"cannot cut {self.duration:.0f} s into {number}topic{'s' * (self.count != 1)} of {' and '.join(limits)}"
            " at the ends of sentences"
        )

    def allows(self, first: np.ndarray | int, stop: np.ndarray | int) -> Flags:
        """Whether segments meet the limits. One must last long enough both to its own end and to the next's start."""
        starts, ends = self.discourse.clock
        long_enough = np.minimum(starts[stop], ends[stop]) - starts[first] >= self.shortest - TOLERANCE
        return long_enough & (ends[stop] - starts[first] <= self.longest + TOLERANCE)

    def lattice(self, saliency: Floats, count: int | None) -> Lattice:
        if self.longest < self.duration:
            # No topic is longer than the limit, so the cells are better spent on more candidates.
            count = max(count or 1, int(4 * self.duration / self.longest))
        return plan_lattice(self.discourse, saliency, count, self.shortest)

    def forbid(self, lattice: Lattice, band: Floats) -> Floats:
        """Set, in place, the segments that break a limit to minus infinity."""
        if self.limited:
            band[~self.allows(lattice.at_starts(lattice.positions), lattice.positions[1:, None])] = -np.inf
        return band

    def nearest_count(self, wanted: int, lattice: Lattice) -> int:
        """The number of topics closest to `wanted` that the sentences and the limits leave room for."""
        fewest, most = 1, len(self.discourse)
        if self.limited:
            band = self.forbid(lattice, np.zeros((lattice.units, lattice.width)))
            sparse, dense = best_path(lattice, band, 1), best_path(lattice, band, -1)
            if sparse is None or dense is None or len(dense) + 1 < self.fewest:
                raise self.impossible()
            fewest, most = len(sparse) + 1, len(dense) + 1
        return min(max(wanted, fewest, self.fewest), most)
