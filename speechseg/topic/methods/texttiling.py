"""TextTiling (Hearst 1997; Hakkani-Tür et al., §1.2.2), cutting at sentences so that it needs no paragraphs."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats, ratio, running_total
from speechseg.topic.cohesion import inverse_frequencies, window_cosine
from speechseg.topic.cues.windows import before_and_after
from speechseg.topic.discourse import Discourse
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Solution, peak_objective, peak_spacing, solve

# Hearst's 20-word token sequences hold about 10 terms, and her blocks 10 sequences.
SEQUENCE, BLOCK = 10, 100


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        discourse = request.discourse
        block = int(np.clip(len(discourse.terms) // 6, 2, BLOCK))
        if options.tiling == "vocabulary":
            curve = 1 - introductions(discourse, block)
        else:
            curve = (
                latent_cosine(discourse, block, options.lsa) if options.lsa else window_cosine(discourse.terms, block)
            )
        depth = depths(smooth(curve, min(SEQUENCE, block // 4)))
        height = depth[discourse.term_offsets]
        solutions.append(solve(request, peak_objective(discourse, height, cutoff(depth), peak_spacing(request))))
    return solutions


def introductions(discourse: Discourse, block: int) -> Floats:
    """Before each term, the share of the two adjoining blocks' terms that occur for the first time."""
    new = running_total(discourse.repeats[0] < 0)
    at = np.arange(len(new))
    return ratio(np.add(*before_and_after(new, at, block)), np.add(*before_and_after(at, at, block)))


def latent_cosine(discourse: Discourse, block: int, dimensions: int) -> Floats:
    """Block comparison in the space of a truncated SVD of the document's own tf-idf matrix (Choi et al. 2001)."""
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import svds

    terms = discourse.terms
    weights, sequence = inverse_frequencies(discourse)[terms], np.arange(len(terms)) // (2 * SEQUENCE)
    dimensions = min(dimensions, discourse.term_count - 1, len(terms) // (2 * SEQUENCE) - 1)
    if dimensions < 1:
        return window_cosine(terms, block)
    matrix = csr_array((weights, (terms, sequence)))
    vectors = svds(matrix, dimensions, v0=np.random.default_rng(0).random(min(matrix.shape)))[0]
    at, sums = np.arange(len(terms) + 1), np.zeros((3, len(terms) + 1))
    for axis in vectors.T:
        before, after = before_and_after(running_total(axis[terms] * weights), at, block)
        sums += before * after, before**2, after**2
    return ratio(sums[0], np.sqrt(sums[1] * sums[2]))


def smooth(curve: Floats, radius: int) -> Floats:
    """Two passes of a moving average. The ends, where one block is empty, take their neighbours' values."""
    if len(curve) < 3:
        return np.zeros(len(curve))
    curve = np.pad(curve[1:-1], 1, "edge")
    for _ in range(2):
        curve = np.convolve(np.pad(curve, radius, "edge"), np.full(2 * radius + 1, 1 / (2 * radius + 1)), "valid")
    return curve


def depths(curve: Floats) -> Floats:
    """How far the curve climbs from each point, to the left plus to the right, before it first falls.

    >>> depths(np.array([3.0, 5.0, 2.0, 1.0, 4.0, 0.0]))
    array([2., 0., 3., 7., 0., 4.])
    """

    def climb(values: Floats) -> Floats:
        tops = np.append(True, values[:-1] < values[1:])
        return values[np.maximum.accumulate(np.where(tops, np.arange(len(values)), 0))] - values

    return climb(curve) + climb(curve[::-1])[::-1]


def cutoff(depth: Floats) -> float:
    """Hearst's stricter rule: the mean depth of the valleys less half their standard deviation."""
    inner = depth[1:-1]
    valleys = inner[(inner > depth[:-2]) & (inner >= depth[2:]) & (inner > 1e-9)]
    return max(float(valleys.mean() - valleys.std() / 2), 1e-9) if len(valleys) else 1.0
