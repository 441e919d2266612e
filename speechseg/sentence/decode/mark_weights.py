"""How far `--marks hint` trusts a recogniser's marks: a learnt linear model of the log-odds of an end.

Two figures of the whole channel set the balance. The model's *confidence*, Σp² / Σp, is the F1 that it expects of
itself, and falls on speech unlike its training data. Its *agreement* is its expected F1 against the marks.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.calibration.logistic import logit

MarkWeights = Mapping[str, float]
"""By the names in TERMS."""
_SIDE = ("bias", "model", "confidence", "model_by_confidence", "agreement")
TERMS = (*(f"{side}_{term}" for side in ("marked", "unmarked") for term in _SIDE), "comma")
DEFAULT_FILE = Path(__file__).with_suffix(".json")
# Each figure's usual value, and its range on the dev sets, beyond which the weights were not tested.
CONFIDENCE, AGREEMENT = (0.65, 0.55, 0.8), (0.6, 0.45, 0.8)
# A short recording is taken to be usual, as if that had been seen at this many ends.
PRIOR_ENDS = 10
FURTHEST_LOG_ODDS = 9.0
Mask = NDArray[np.bool_]


@cache
def default_weights() -> MarkWeights:
    """Learnt for the bundled model, and used for any model that has none of its own."""
    return json.loads(DEFAULT_FILE.read_text("utf8"))


def terms(end: NDArray[np.floating], marked: Mask, commas: Mask, punctuated: Mask) -> NDArray[np.float64]:
    """Shape (gaps, TERMS), from the model's P(end). Agreement is measured where the input is `punctuated`."""
    confidence = _scaled(float(end @ end), end.sum(), *CONFIDENCE)
    agreement = _scaled(end[marked].sum(), (end[punctuated | marked].sum() + marked.sum()) / 2, *AGREEMENT)
    model, ones = logit(end).clip(-FURTHEST_LOG_ODDS, FURTHEST_LOG_ODDS), np.ones(len(end))
    side = np.stack([ones, model, confidence * ones, confidence * model, agreement * ones], axis=1)
    return np.column_stack([side * marked[:, None], side * ~marked[:, None], commas & ~marked])


def _scaled(part: float, whole: float, usual: float, least: float, most: float) -> float:
    return 10 * (float(np.clip((part + usual * PRIOR_ENDS) / (whole + PRIOR_ENDS), least, most)) - usual)


def log_odds(weights: MarkWeights, values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values @ np.array([weights[name] for name in TERMS])
