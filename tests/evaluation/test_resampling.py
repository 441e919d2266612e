from itertools import product

import numpy as np
import pytest

from speechseg.evaluation.resampling import bootstrap_interval, compare_paired


def mean(sums):
    return sums[:, 0] / sums[:, 1]


def units(values):
    return np.column_stack([values, np.ones(len(values))])


def test_the_interval_of_a_mean_is_the_textbook_one():
    values = np.random.default_rng(5).normal(size=200)
    margin = 1.96 * values.std() / np.sqrt(len(values))
    assert bootstrap_interval(units(values), mean) == pytest.approx(
        values.mean() + np.array([-margin, margin]), abs=0.015
    )


def test_the_p_value_is_near_that_of_trying_every_exchange():
    first, second = np.random.default_rng(6).normal([[0.6], [0.0]], size=(2, 10))
    gains = first - second
    exact = np.mean([abs(gains @ signs) >= abs(gains.sum()) - 1e-9 for signs in product((1, -1), repeat=10)])
    result = compare_paired(units(first), units(second), mean)
    assert result.difference == pytest.approx(gains.mean())
    assert result.p_value == pytest.approx(exact, abs=0.025)


def test_pairing_reveals_a_small_steady_gain_among_varied_units():
    values = np.random.default_rng(7).normal(size=20)
    result = compare_paired(units(values + 0.01), units(values), mean)
    assert result.interval == pytest.approx((0.01, 0.01))
    assert result.p_value < 0.01


def test_a_system_does_not_differ_from_itself():
    assert compare_paired(units([1, 2, 3]), units([1, 2, 3]), mean).p_value == 1


def test_one_unit_gives_no_interval_and_no_test():
    assert bootstrap_interval(units([1]), mean) is None
    assert compare_paired(units([1]), units([2]), mean) is None
