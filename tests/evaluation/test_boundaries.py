import random

import pytest
from sklearn.metrics import precision_recall_fscore_support

from speechseg.evaluation.boundaries import Counts, count_boundaries


def test_rates_agree_with_scikit_learn():
    chance = random.Random(0)
    true, found = ([chance.random() < 0.2 for _ in range(300)] for _ in range(2))
    counts = count_boundaries(true, found)
    expected = precision_recall_fscore_support(true, found, average="binary")[:3]
    assert (counts.precision, counts.recall, counts.f1) == pytest.approx(expected)


def test_error_rate_is_per_gap_and_nist_error_per_reference_boundary():
    counts = count_boundaries([0, 1, 0, 0, 0, 0, 0, 1, 0, 0], [1, 1, 0, 1, 0, 0, 0, 0, 0, 0])
    assert (counts.error_rate, counts.nist_error) == (0.3, 1.5)


def test_counts_of_parts_add_to_those_of_the_whole():
    true, found = [1, 0, 2, 0, 0, 1], [1, 1, 0, 0, 1, 2]
    assert count_boundaries(true[:2], found[:2]) + count_boundaries(true[2:], found[2:]) == count_boundaries(
        true, found
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [(Counts(gaps=5), (1, 1, 1, 0)), (Counts(misses=2, gaps=5), (0, 0, 0, 1)), (Counts(0, 0, 2, 5), (0, 0, 0, 2))],
)
def test_rates_are_defined_when_a_side_has_no_boundary(counts, expected):
    assert (counts.precision, counts.recall, counts.f1, counts.nist_error) == expected


def test_labels_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="3 reference gaps but 1"):
        count_boundaries([0, 1, 0], [1])
