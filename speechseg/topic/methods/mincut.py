"""Minimum normalised cut (Malioutov and Barzilay 2006).

Sentences are nodes, joined by the exponential of the cosine between their smoothed tf-idf vectors if they lie within a
cut-off. Minimising Σ cut(A, V - A) / vol(A) over K segments is maximising Σ assoc(A, A) / vol(A).
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from speechseg.topic.arrays import Floats, ratio, running_total
from speechseg.topic.cohesion import inverse_frequencies
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods.bayes import borrowed_count
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.search.lattice import Lattice
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Objective, Solution, Solver

SMOOTHING, DECAY = 4, 0.3
CUTOFF_MEANS = 1.0
ROWS_AT_ONCE = 256


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        count = borrowed_count(request)
        solver = Solver(
            request, Objective(partial(association, request.discourse, count), temperature=0.02, penalty=0.5)
        )
        solutions.append(solver.solution(solver.boundaries(count)))
    return solutions


def edge_weights(discourse: Discourse, lattice: Lattice, cutoff: int) -> Floats:
    """A band of the weights between units u - j and u."""
    from scipy.sparse import csr_array, diags_array

    units, terms = lattice.units, discourse.terms
    unit = lattice.unit_of_sentence[discourse.sentence_of_term]
    shape = (units, max(discourse.term_count, 1))
    vectors = csr_array((inverse_frequencies(discourse)[terms], (unit, terms)), shape=shape)
    offsets = np.arange(-min(SMOOTHING, units - 1), min(SMOOTHING, units - 1) + 1)
    vectors = diags_array(np.exp(-DECAY * np.abs(offsets)), offsets=offsets, shape=(units, units)) @ vectors
    vectors = csr_array(diags_array(ratio(np.ones(units), np.sqrt(vectors.multiply(vectors).sum(axis=1)))) @ vectors)
    weights, apart = np.zeros((units, lattice.width)), np.arange(min(cutoff, lattice.width))
    for first in range(0, units, ROWS_AT_ONCE):
        stop, low = min(first + ROWS_AT_ONCE, units), max(first - len(apart), 0)
        cosines = (vectors[first:stop] @ vectors[low:stop].T).toarray()
        partners = np.arange(first, stop)[:, None] - apart
        picked = np.take_along_axis(cosines, np.maximum(partners - low, 0), axis=1)
        weights[first:stop, : len(apart)] = np.where(partners >= 0, np.expm1(picked) + 1e-3, 0)
    return weights


def association(discourse: Discourse, count: int, lattice: Lattice) -> Floats:
    """A band of assoc(A, A) / vol(A)."""
    weights = edge_weights(discourse, lattice, max(round(CUTOFF_MEANS * lattice.units / count), 2))
    degrees = weights.sum(axis=1)
    for apart in range(1, lattice.width):
        degrees[:-apart] += weights[apart:, apart]
    weights[:, 1:] *= 2
    totals = running_total(degrees)
    return lattice.sum_pairs(weights) / (totals[1:, None] - lattice.at_starts(totals))
