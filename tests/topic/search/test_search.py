from itertools import combinations, pairwise

import numpy as np
import pytest

from speechseg.topic.search.dynamic import best_path, best_path_of
from speechseg.topic.search.lattice import Lattice


def total(band, boundaries):
    edges = pairwise([0, *boundaries, len(band)])
    return sum(band[b - 1, b - a - 1] if b - a <= band.shape[1] else -np.inf for a, b in edges)


def random_band(seed):
    generator = np.random.default_rng(seed)
    units = int(generator.integers(1, 9))
    band = generator.normal(size=(units, generator.integers(1, units + 1)))
    band[generator.random(band.shape) < 0.25] = -np.inf
    return Lattice(np.arange(units + 1), band.shape[1]), band


@pytest.mark.parametrize("seed", range(40))
def test_both_searches_agree_with_brute_force(seed):
    lattice, band = random_band(seed)
    best = {}
    for count in range(1, lattice.units + 1):
        every = [list(cuts) for cuts in combinations(range(1, lattice.units), count - 1)]
        best[count] = max(
            (cuts for cuts in every if total(band, cuts) > -np.inf), key=lambda c: total(band, c), default=None
        )
        assert best_path_of(lattice, band, count) == best[count]
    allowed = [cuts for cuts in best.values() if cuts is not None]
    assert best_path(lattice, band, 0.4) == max(allowed, key=lambda c: total(band, c) - 0.4 * len(c), default=None)


def test_corridor_widens_when_the_only_segmentation_lies_outside_it():
    band = np.full((40, 40), -np.inf)
    band[:7, 0] = band[39, 32] = 0
    assert best_path_of(Lattice.full(40), band, 8, corridor=1) == [1, 2, 3, 4, 5, 6, 7]
