"""The posterior and the expected agreement, against every segmentation of a few sentences."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from speechseg.evaluation.windows import score_windows
from speechseg.topic import TopicOptions
from speechseg.topic.discourse import Discourse
from speechseg.topic.search.lattice import Lattice
from speechseg.topic.search.posterior import posteriors_for_count, segment_posteriors
from speechseg.topic.search.request import Request
from speechseg.topic.search.risk import RiskSolver, window_agreement
from speechseg.topic.search.solve import Objective, Solver


def cells(cuts, units):
    return [(stop - 1, stop - first - 1) for first, stop in pairwise([0, *cuts, units])]


def chances(band, penalty=0.0, temperature=1.0):
    units, width = band.shape
    weights = {
        cuts: np.exp(sum(band[cell] - penalty for cell in cells(cuts, units)) / temperature)
        for count in range(units)
        for cuts in combinations(range(1, units), count)
        if all(column < width for _, column in cells(cuts, units))
    }
    return {cuts: weight / sum(weights.values()) for cuts, weight in weights.items()}


@pytest.mark.parametrize("seed", range(12))
def test_posteriors_agree_with_brute_force(seed):
    generator = np.random.default_rng(seed)
    units = 1 + seed % 7
    band = generator.normal(size=(units, generator.integers(1, units + 1)))
    band[:, 1:][generator.random(band[:, 1:].shape) < 0.3] = -np.inf
    expected = np.zeros(band.shape)
    for cuts, chance in chances(band, 0.7, 1.3).items():
        for cell in cells(cuts, units):
            expected[cell] += chance
    np.testing.assert_allclose(segment_posteriors(band, 0.7, 1.3), expected, atol=1e-12)


@pytest.mark.parametrize("count", [2, 9, 30])
def test_a_penalty_is_found_for_any_count(count):
    band = 5 * np.random.default_rng(0).normal(size=(40, 40))
    assert posteriors_for_count(band, count, 0, 1).sum() - 1 == pytest.approx(count - 1, rel=0.11)


@pytest.mark.parametrize("seed", range(6))
def test_agreement_is_that_of_pk_and_windowdiff(seed):
    """No window of 5 holds three of these candidates, and the second in a window is seldom a true boundary."""
    generator, window = np.random.default_rng(seed), 5
    places = np.append(0, np.cumsum(generator.integers(3, 7, size=7)))
    band = generator.normal(size=(7, 7)) / 2
    band[:, 0] -= 3
    gain, corrections = window_agreement(Lattice.full(7), places, segment_posteriors(band), window)
    truths = chances(band)

    def errors(cuts):
        scores = {own: score_windows(places[list(own)], places[list(cuts)], places[-1], window) for own in truths}
        return sum(truths[own] * (score.pk_errors + score.windowdiff_errors) / 2 for own, score in scores.items())

    for cuts in [(1,), (6,), (2, 3), (1, 2, 3, 5)]:
        found = sum(gain[cut - 1] for cut in cuts) + sum(corrections[cell] for cell in cells(cuts, 7))
        assert found == pytest.approx(errors(()) - errors(cuts))


def test_neighbouring_gaps_pool_their_chances(document):
    """Three gaps side by side hold 0.6 between them, and one far away holds 0.35 alone."""
    gain = np.full(101, -12.0)
    gain[[29, 30, 31, 70]] = np.log([0.19, 0.22, 0.19, 0.35])
    request = Request(Discourse(document(["one two three four five six seven eight"] * 100)), TopicOptions(), 2)
    assert Solver(request, Objective(gain=gain)).boundaries() == [70]
    solution = RiskSolver(request, Objective(gain=gain), hit_weight=0.3).solution()
    assert solution.boundaries == [30] and solution.confidences[0] == pytest.approx(0.63, abs=0.08)
