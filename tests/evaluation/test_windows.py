import random
from itertools import pairwise

import pytest

from speechseg.evaluation.windows import score_windows


def documents():
    chance = random.Random(1)
    for _ in range(150):
        length = chance.randint(24, 90)
        yield length, *(sorted(chance.sample(range(1, length), chance.randint(low, 5))) for low in (1, 0))


def test_scores_and_default_window_agree_with_segeval():
    segeval = pytest.importorskip("segeval")
    for length, true, found in documents():
        reference, hypothesis = (tuple(b - a for a, b in pairwise([0, *side, length])) for side in (true, found))
        score = score_windows(true, found, length)
        assert score.window == segeval.compute_window_size(reference)
        assert score.pk == pytest.approx(float(segeval.pk(hypothesis, reference)))
        assert score.windowdiff == pytest.approx(float(segeval.window_diff(hypothesis, reference)))


@pytest.mark.parametrize("window", [1, 3, 11])
def test_any_window_agrees_with_the_definition(window):
    for length, true, found in documents():
        spans = [
            [sum(at < cut <= at + window for cut in side) for side in (true, found)] for at in range(length - window)
        ]
        score = score_windows(true, found, length, window)
        assert score.probes == len(spans)
        assert score.pk_errors == sum(bool(a) != bool(b) for a, b in spans)
        assert score.windowdiff_errors == sum(a != b for a, b in spans)


def test_a_reference_with_no_boundary_has_a_window_of_half_its_length():
    assert score_windows([], [], 10).pk == 0
    score = score_windows([], [2], 10)
    assert (score.window, score.pk) == (5, 2 / 5)


def test_a_window_wider_than_the_document_cannot_hide_an_error():
    score = score_windows([3], [], 6, window=50)
    assert (score.window, score.pk) == (5, 1)


def test_one_unit_has_no_probe():
    score = score_windows([0], [0, 1], 1)
    assert (score.probes, score.pk, score.windowdiff) == (0, 0, 0)
