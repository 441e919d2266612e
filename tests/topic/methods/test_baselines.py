"""The fast forms of the local measures, against their definitions."""

from itertools import product

import numpy as np
import pytest

from speechseg.topic.cohesion import links_across, window_cosine
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods import hmm, lcseg, mincut, texttiling
from speechseg.topic.search.lattice import Lattice


def cosine(a, b):
    return a @ b / np.sqrt((a @ a) * (b @ b)) if a.any() and b.any() else 0.0


@pytest.mark.parametrize("window", [1, 4, 50])
def test_window_cosine(window):
    generator = np.random.default_rng(window)
    items, weights = generator.integers(6, size=40), generator.random(6) + 0.1
    sides = [(items[max(at - window, 0) : at], items[at : at + window]) for at in range(41)]
    expected = [cosine(*(np.bincount(side, minlength=6) * weights for side in pair)) for pair in sides]
    assert window_cosine(items, window, weights) == pytest.approx(expected, abs=1e-6)


def test_chains_break_at_the_hiatus(document):
    discourse = Discourse(document(["cat dog", "cat eel", "fox gnu", "dog"]))
    assert links_across(discourse, 2).tolist() == [0, 1, 0, 0, 0]
    assert links_across(discourse, 5).tolist() == [0, 2, 1, 1, 0]


def test_vocabulary_introduction(document):
    discourse = Discourse(document(["cat cat cat cat dog eel dog eel"]))
    assert texttiling.introductions(discourse, 2)[[2, 4, 6]].tolist() == [1 / 4, 2 / 4, 2 / 4]


def test_chain_cosine():
    first, last, score = np.array([0, 2, 5, 1]), np.array([3, 2, 9, 8]), np.array([2.0, 1.0, 3.0, 0.5])

    def window(low, high):
        return score * ((first <= high) & (last >= low))

    expected = [cosine(window(at - lcseg.WINDOW, at - 1), window(at, at + lcseg.WINDOW - 1)) for at in range(11)]
    assert lcseg.chain_cosine(first, last, score, 10) == pytest.approx(expected)


def test_normalised_cut(document, talk):
    discourse, lattice = Discourse(document(talk(("tax", 5), ("garden", 5)))), Lattice.full(10)
    edges, graph = mincut.edge_weights(discourse, lattice, round(mincut.CUTOFF_MEANS * 10 / 2)), np.zeros((10, 10))
    for late, early in zip(*np.tril_indices(10), strict=True):
        graph[late, early] = graph[early, late] = edges[late, late - early]
    band = mincut.association(discourse, 2, lattice)
    for late, early in zip(*np.tril_indices(10), strict=True):
        inside = np.isin(np.arange(10), np.arange(early, late + 1))
        assert 1 - band[late, late - early] == pytest.approx(graph[inside][:, ~inside].sum() / graph[inside].sum())


def test_hmm_segment_takes_its_best_state(document, talk):
    discourse = Discourse(document(talk(("tax", 3), ("garden", 3))))
    states = np.random.default_rng(0).normal(size=(3, discourse.term_count))
    band, offsets = hmm.best_state(discourse, states, Lattice.full(6)), discourse.term_offsets
    for first, last in product(range(6), range(6)):
        if first <= last:
            terms = discourse.terms[offsets[first] : offsets[last + 1]]
            assert band[last, last - first] == pytest.approx(states[:, terms].sum(axis=1).max())
