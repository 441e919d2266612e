import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import dirichlet_multinomial, entropy

from speechseg.topic.discourse import Discourse
from speechseg.topic.scores import dcm, fit_dirichlet, point_estimate
from speechseg.topic.search.lattice import Lattice


def ordered_dcm(bag, theta0, size):
    """SciPy's distribution is over counts, so take away the multinomial coefficient."""
    counts = np.bincount(bag, minlength=size)
    orders = math.lgamma(len(bag) + 1) - sum(math.lgamma(count + 1) for count in counts)
    return dirichlet_multinomial.logpmf(counts, np.full(size, theta0), len(bag)) - orders


def test_dcm_agrees_with_scipy():
    bag = np.array([0, 0, 3, 1, 0, 3])
    assert dcm(0.3, 5, 6).of(bag) == pytest.approx(ordered_dcm(bag, 0.3, 5))


def test_point_estimate_is_utiyama_isahara_at_one_and_entropy_at_zero():
    bag = np.array([0, 0, 0, 1, 2, 2])
    laplace = sum(math.log((Counter(bag)[term] + 1) / (6 + 4)) for term in bag)
    assert point_estimate(1, 4, 6).of(bag) == pytest.approx(laplace)
    assert point_estimate(0, 4, 6).of(bag) == pytest.approx(-6 * entropy([3, 1, 2]))


@pytest.mark.parametrize("make", [dcm, point_estimate])
@pytest.mark.parametrize("lattice", [Lattice.full(14), Lattice(np.array([0, 1, 4, 5, 9, 11, 14]), 3)])
def test_band_holds_the_score_of_every_segment(document, make, lattice):
    chance = random.Random(1)
    lines = [" ".join(chance.choices(["cat", "dog", "eel", "fox", "the"], k=chance.randrange(6))) for _ in range(14)]
    discourse = Discourse(document(lines))
    score = make(0.4, discourse.term_count, len(discourse.terms))
    band, offsets = score.band(discourse, lattice), discourse.term_offsets[lattice.positions]
    for unit in range(lattice.units):
        for back in range(min(unit + 1, lattice.width)):
            bag = discourse.terms[offsets[unit - back] : offsets[unit + 1]]
            assert band[unit, back] == pytest.approx(score.of(bag), abs=1e-9)


def test_fitted_theta0_is_the_maximum_of_the_likelihood():
    generator = np.random.default_rng(0)
    bags = [(generator.choice(size, 80, p=generator.dirichlet(np.full(size, 0.3))), size) for size in (20, 30, 50)]
    best = minimize_scalar(lambda t: -sum(ordered_dcm(bag, t, size) for bag, size in bags), bounds=(0.01, 5))
    assert fit_dirichlet(bags, 1.0) == pytest.approx(best.x, rel=1e-3)
