"""LCSeg (Galley et al. 2003): the cosine between the lexical chains that overlap the windows on each side of a gap."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats, Indices, ratio
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods.texttiling import cutoff, depths, smooth
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Solution, peak_objective, peak_spacing, solve

# In sentences that hold a term: backchannels would otherwise break every chain.
HIATUS, WINDOW = 11, 2


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        discourse = request.discourse
        holders, sentence = np.unique(discourse.sentence_of_term, return_inverse=True)
        curve = chain_cosine(*chains(discourse, sentence, len(holders)), len(holders))
        depth = depths(smooth(curve, 1)) / 2
        height = depth[np.searchsorted(holders, np.arange(len(discourse) + 1))]
        solutions.append(solve(request, peak_objective(discourse, height, cutoff(depth), peak_spacing(request))))
    return solutions


def chains(discourse: Discourse, sentence: Indices, length: int) -> tuple[Indices, Indices, Floats]:
    """Each chain's first and last sentence, and its score: frequency × log(document length / chain length)."""
    order = np.argsort(discourse.terms, kind="stable")
    term, sentence = discourse.terms[order], sentence[order]
    firsts = np.flatnonzero((np.diff(term, prepend=-1) != 0) | (np.diff(sentence, prepend=0) > HIATUS))
    sizes = np.diff(firsts, append=len(term))
    firsts, sizes = firsts[sizes > 1], sizes[sizes > 1]
    first, last = sentence[firsts], sentence[firsts + sizes - 1]
    return first, last, sizes * np.log(length / (last - first + 1))


def chain_cosine(first: Indices, last: Indices, score: Floats, length: int) -> Floats:
    """Before each sentence and after the last. A chain weighs its score in a window that it overlaps, else 0."""

    def covering(low: Indices, high: Indices) -> Floats:
        changes = np.bincount(np.maximum(low, 0), score**2, length + 2)
        changes -= np.bincount(np.minimum(high, length) + 1, score**2, length + 2)
        return np.round(np.cumsum(changes)[:-1], 6)

    both, before, after = (
        covering(first + 1, last),
        covering(first + 1, last + WINDOW),
        covering(first - WINDOW + 1, last),
    )
    return ratio(both, np.sqrt(np.abs(before * after)))
