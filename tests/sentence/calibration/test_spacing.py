import numpy as np
import pytest

from speechseg.sentence.calibration.logistic import sigmoid
from speechseg.sentence.calibration.spacing import COUNT_FLOOR, SPANS, USUAL_RATE, fit_spacing, spaced, spacing_features


@pytest.mark.parametrize("size", [0, 1, 5, 80])
def test_the_features_are_the_expected_ends_on_each_side(size):
    log_odds = np.random.default_rng(size).normal(-2, 3, size)
    chance, features = dict(enumerate(sigmoid(log_odds))), spacing_features(log_odds)
    assert features.shape == (size, 1 + 2 * len(SPANS))
    for at, (own, *rest) in enumerate(features):
        sides = [range(at - span, at) for span in SPANS] + [range(at + 1, at + span + 1) for span in SPANS]
        counts = [(sum(chance.get(n, USUAL_RATE) for n in side), USUAL_RATE * len(side)) for side in sides]
        assert own == log_odds[at]
        assert rest == pytest.approx([np.log((count + COUNT_FLOOR) / (usual + COUNT_FLOOR)) for count, usual in counts])


def test_it_learns_that_a_doubtful_end_is_false_just_after_a_sure_one():
    log_odds, ends = np.full((300, 20), -6.0), np.zeros((300, 20), bool)
    log_odds[:, [0, 1, 10]], ends[:, [0, 10]] = [5, 0, 0], True
    corrected = sigmoid(spaced(log_odds.ravel(), fit_spacing([(log_odds.ravel(), ends.ravel())]))).reshape(300, 20)
    assert corrected[:, 1].max() < 0.3 < 0.7 < corrected[1:, [0, 10]].min()


def test_a_few_words_of_dev_data_change_little():
    log_odds = np.array([-4.0, 1, -3, 2, -5, 0])
    weights = fit_spacing([(log_odds, np.array([0, 0, 1, 0, 0, 1], bool))])
    assert np.abs(sigmoid(spaced(log_odds, weights)) - sigmoid(log_odds)).max() < 0.1
