"""Lexical scores of a segment (Eisenstein and Barzilay 2008, §3).

Both have the form Σ_w f(n_w) - g(N), where n_w counts term w in the segment and N all of its terms.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from speechseg.topic.arrays import Floats, Indices, running_total
from speechseg.topic.discourse import Discourse
from speechseg.topic.search.lattice import Lattice

THETA0_RANGE = (1e-3, 1e2)


@dataclass(frozen=True, eq=False)
class LexicalScore:
    """f and g as tables, indexed by the count."""

    per_term: Floats
    per_segment: Floats

    def of(self, terms: Indices) -> float:
        return float(self.per_term[np.bincount(terms)].sum() - self.per_segment[len(terms)])

    def band(self, discourse: Discourse, lattice: Lattice) -> Floats:
        """The score of every segment of the lattice.

        f of a term's count in a segment is the sum of its second differences over the pairs of the segment's units
        that hold the term. So the work follows the number of such pairs, and not the size of the vocabulary.
        """
        keys = discourse.terms * lattice.units + lattice.unit_of_sentence[discourse.sentence_of_term]
        keys, counts = np.unique(keys, return_counts=True)
        term, unit = np.divmod(keys, lattice.units)
        total, f = running_total(counts), self.per_term
        pairs = np.zeros(lattice.units * lattice.width)
        np.add.at(pairs, unit * lattice.width, f[counts])
        late = np.arange(len(keys))
        for apart in range(1, lattice.width):
            late = late[late >= apart]
            late = late[(term[late - apart] == term[late]) & (unit[late] - unit[late - apart] < lattice.width)]
            if not len(late):
                break
            early = late - apart
            both, first, last = total[late + 1] - total[early], counts[early], counts[late]
            change = f[both] - f[both - first] - f[both - last] + f[both - first - last]
            np.add.at(pairs, unit[late] * lattice.width + unit[late] - unit[early], change)
        band = lattice.sum_pairs(pairs.reshape(lattice.units, lattice.width))
        band -= self.per_segment[lattice.spans(discourse.term_offsets)]
        return band


def log_rising(base: float, most: int) -> Floats:
    """log Γ(n + base) - log Γ(base), for n from 0 to `most`."""
    return running_total(np.log(base + np.arange(most)))


def dcm(theta0: float, vocabulary: float, most: int) -> LexicalScore:
    """The Dirichlet compound multinomial (§3.2): log Γ(Wθ0) / Γ(N + Wθ0) + Σ_w log Γ(n_w + θ0) / Γ(θ0)."""
    return LexicalScore(log_rising(theta0, most), log_rising(max(vocabulary, 1) * theta0, most))


def point_estimate(theta0: float, vocabulary: float, most: int) -> LexicalScore:
    """Σ_w n_w log (n_w + θ0) / (N + Wθ0) (§3.1): Utiyama and Isahara's at θ0 = 1, and -N × entropy at θ0 = 0."""
    counts = np.arange(1, most + 1)
    return LexicalScore(*(np.append(0, counts * np.log(counts + extra)) for extra in (theta0, vocabulary * theta0)))


def segment_bags(discourse: Discourse, boundaries: Sequence[int]) -> list[Indices]:
    """The terms of each segment."""
    offsets = discourse.term_offsets[[0, *boundaries, len(discourse)]]
    return [discourse.terms[first:stop] for first, stop in pairwise(offsets)]


def fit_dirichlet(bags: Iterable[tuple[Indices, int]], theta0: float) -> float:
    """The θ0 that maximises the DCM likelihood of bags of terms, each given with its vocabulary's size (§3.4).

    It bisects on the sign of the gradient (Minka 2003), in which ψ(n + a) - ψ(a) is Σ_{i<n} 1 / (a + i).
    `theta0` is returned where the bags say nothing about it.
    """
    used = [(bag, size) for bag, size in bags if len(bag) > 1 and size > 1]
    if not used:
        return theta0
    counts_of_counts = np.bincount(np.concatenate([np.bincount(bag) for bag, _ in used]))
    more_than = np.cumsum(counts_of_counts[::-1])[::-1][1:]
    steps = np.concatenate([np.arange(len(bag)) / size for bag, size in used])
    low, high = THETA0_RANGE
    while high > low * 1.0001:
        middle = math.sqrt(low * high)
        gradient = (more_than / (middle + np.arange(len(more_than)))).sum() - (1 / (middle + steps)).sum()
        low, high = (middle, high) if gradient > 0 else (low, middle)
    return math.sqrt(low * high)
