import numpy as np
import pytest

from speechseg.sentence.calibration.logistic import logit, sigmoid
from speechseg.sentence.calibration.mark_fitting import fit_mark_weights
from speechseg.sentence.decode.marks import Marks


def channel(random, skill, found, invented):
    """A calibrated model whose classes lie `skill` deviations apart, and marks with these hit and false-alarm rates."""
    true = random.random(4000) < 0.08
    end = sigmoid(skill * (random.normal(size=len(true)) + skill * (true - 0.5)) + np.log(0.08 / 0.92))
    marked, none = random.random(len(true)) < np.where(true, found, invented), np.zeros(len(true), bool)
    return end, Marks(marked.astype(np.int8), none, none, none, none), true


def f1(cuts, true):
    return 2 * (cuts & true).sum() / (cuts.sum() + true.sum())


@pytest.mark.parametrize("kind", ["good model", "good marks"])
def test_learnt_weights_beat_both_the_model_and_the_marks_on_new_data(kind):
    random, kinds = np.random.default_rng(0), {"good model": (3.0, 0.55, 0.04), "good marks": (2.0, 0.8, 0.015)}
    weights = fit_mark_weights({name: [channel(random, *own) for _ in range(4)] for name, own in kinds.items()}, 0.4)
    end, marks, true = channel(random, *kinds[kind])
    together = sigmoid(logit(end) + marks.evidence(end, weights))
    assert f1(together >= 0.4, true) > max(f1(end >= 0.4, true), f1(marks.ends > 0, true))
