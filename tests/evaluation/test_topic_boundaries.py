import random

import numpy as np
import pytest

import speechseg
from speechseg.evaluation.topics import match_within


def test_the_pairing_is_a_maximum_matching():
    from scipy.optimize import linear_sum_assignment

    chance = random.Random(0)
    for _ in range(200):
        true, found = (sorted(chance.sample(range(40), chance.randrange(8))) for _ in range(2))
        tolerance = chance.randrange(6)
        near = np.abs(np.subtract.outer(true, found)) <= tolerance
        assert match_within(true, found, tolerance).hits == near[linear_sum_assignment(near, maximize=True)].sum()


def test_f1_is_pooled_and_follows_the_tolerance(tmp_path):
    for name, starts in {
        "true": {"a": (0, 100, 200, 300), "b": (0, 60)},
        "found": {"a": (0, 115, 230), "b": (0,)},
    }.items():
        rows = [f"{recording}\t{start}\tT\n" for recording, own in starts.items() for start in own]
        (tmp_path / f"{name}.tsv").write_text("recording\tstart\ttitle\n" + "".join(rows))
    sides = tmp_path / "true.tsv", tmp_path / "found.tsv"
    scores = speechseg.score_topics(*sides)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 1 / 4, 1 / 3))
    assert "Boundaries within 20 seconds: F1 0.333" in str(scores)
    assert speechseg.score_topics(*sides, tolerance=30).precision == 1
    with pytest.raises(speechseg.UsageError, match="--tolerance"):
        speechseg.score_topics(*sides, tolerance=-1)
