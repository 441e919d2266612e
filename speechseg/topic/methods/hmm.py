"""A hidden Markov model of topics (Hakkani-Tür et al., §1.2.1; Yamron et al. 1998; Tür et al. 2001).

Each topic passes through a start state, one of the topic states, and an end state, which emit whole sentences. The
topic states are unigram models from k-means: on the training corpus if the model learnt from labelled topics, else on
the recording's own stretches. The start and end states are unigram models over common words, which the prior learnt.
Every state is scored as a ratio to the background model. A topic is then one segment with the score

    start(first sentence) + max over k of Σ log p_k(sentence) + end(last sentence),

so the shared search is the model's Viterbi search, and it can hold the count and the lengths too.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from speechseg.topic.arrays import Floats, Indices, running_total
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods.bayes import FIRST_THETA0, borrowed_count, dcm_objective
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.prior.topic_states import BACKGROUND_SHARE
from speechseg.topic.search.lattice import Lattice
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Objective, Solution, Solver

MOST_STATES = 64
STRETCHES_PER_TOPIC = 5
EDGE_WEIGHT = 2.0


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        discourse, count = request.discourse, borrowed_count(request)
        trained = prior.topic_states if discourse.language == prior.language else ()
        states = np.array([[state.get(name, 0.0) for name in discourse.term_names] for state in trained])
        if not states.any():
            states = topic_states(discourse, count, options.seed)
            if prior.topic_states:
                request.warnings.append("the model's topic states know none of these words, so new ones were made")
        scale = dcm_objective(discourse, FIRST_THETA0)
        objective = Objective(partial(best_state, discourse, states), edge_gain(discourse, prior), 0, scale.temperature)
        solver = Solver(request, objective)
        solutions.append(solver.solution(solver.boundaries(count)))
    return solutions


def cluster_terms(discourse: Discourse, count: int, seed: int) -> Indices:
    """The k-means cluster of the stretch that each term lies in."""
    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfTransformer

    terms = discourse.terms
    stretch = (np.arange(len(terms)) // max(len(terms) // (STRETCHES_PER_TOPIC * count), 10)).astype(np.int32)
    matrix = TfidfTransformer(sublinear_tf=True).fit_transform(
        csr_array((np.ones(len(terms)), (stretch, terms.astype(np.int32))))
    )
    distinct = len(np.unique(np.round(matrix @ np.random.default_rng(0).random(matrix.shape[1]), 9)))
    return KMeans(min(count, MOST_STATES, distinct), n_init=5, random_state=seed % 2**32).fit_predict(matrix)[stretch]


def topic_states(discourse: Discourse, count: int, seed: int) -> Floats:
    """log p_k(term) / p(term), shape (states, terms), where p_k mixes a cluster's unigrams with the background."""
    terms = discourse.terms
    if count == 1 or discourse.term_count < 2:
        return np.zeros((1, discourse.term_count))
    clusters = cluster_terms(discourse, count, seed)
    background = np.bincount(terms) / len(terms)
    counts = np.array([np.bincount(terms[clusters == k], minlength=len(background)) for k in np.unique(clusters)])
    return np.log(BACKGROUND_SHARE + (1 - BACKGROUND_SHARE) * counts / counts.sum(axis=1, keepdims=True) / background)


def best_state(discourse: Discourse, states: Floats, lattice: Lattice) -> Floats:
    """A band of each segment's score under its best topic state."""
    band = np.full((lattice.units, lattice.width), -np.inf)
    for state in states:
        np.maximum(band, lattice.spans(running_total(state[discourse.terms])[discourse.term_offsets]), out=band)
    return band


def edge_gain(discourse: Discourse, prior: Prior) -> Floats:
    """By position, the end state's score for the sentence before plus the start state's for the one after."""
    numbers = prior.word_numbers(discourse)
    start, end = (
        np.bincount(discourse.sentence_of_piece, np.append(row, 0)[numbers], len(discourse)) for row in prior.edges
    )
    return EDGE_WEIGHT * (np.append(start, 0) + np.append(0, end))
