import itertools

import numpy as np
import pytest

from speechseg.sentence.methods.ensemble.rerank_lattice import WIDTH, SentenceLattice


@pytest.mark.parametrize("seed", range(10))
def test_arc_posteriors_equal_enumeration(seed):
    random = np.random.default_rng(seed)
    lattice = SentenceLattice.prune(random.choice([0.001, 0.3, 0.6, 0.999], 12, p=[0.25, 0.3, 0.3, 0.15]))
    scores = 3 * random.normal(size=(len(lattice.nodes), WIDTH))
    expected = np.zeros(scores.shape)
    for cuts in itertools.product(*([True] if anchor else [True, False] for anchor in lattice.anchors)):
        path = np.flatnonzero(cuts)
        arcs = path[1:], np.diff(path) - 1
        expected[arcs] += np.exp(scores[arcs].sum())
    posteriors, log_total = lattice.forward_backward(scores)
    np.testing.assert_allclose(posteriors, expected / expected[-1].sum(), atol=1e-12)
    assert log_total == pytest.approx(np.log(expected[-1].sum()))
    assert {(j, k) for nodes, k in lattice.arcs() for j in nodes} == set(zip(*expected.nonzero(), strict=True))
    twice = SentenceLattice.join([lattice, lattice]).forward_backward(np.tile(scores, (2, 1)))
    np.testing.assert_allclose(twice[0], np.tile(posteriors, (2, 1)))
    assert twice[1] == pytest.approx(2 * log_total)


def test_the_nearest_path_keeps_anchors_drops_pruned_ends_and_fits_the_width():
    lattice = SentenceLattice.prune(np.array([0.999, 0.001, *[0.5] * (WIDTH + 2)]))
    ends = np.arange(WIDTH + 4) == 1
    nodes, skipped = lattice.nearest_path(ends)
    assert lattice.nodes[nodes].tolist() == [1, WIDTH + 2, WIDTH + 4]
    assert skipped.tolist() == [0, WIDTH - 1, 1]
