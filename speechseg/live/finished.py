"""The probability that the speaker has finished.

A model gives the probability of an end at a pause of a known length, with the next words in view. Live, the pause has
only lasted so long so far and no word follows, so its log-odds are recalibrated: slope · log-odds + offset(silence).
"""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from speechseg.sentence.method import NONE, QUESTION, STATEMENT

PATH = Path(__file__).with_name("finished.json")


@dataclass(frozen=True)
class Calibration:
    slope: float
    silences: list[float]
    offsets: list[float]
    """One for each of `silences`, which are in seconds. Between them it is interpolated."""

    def posteriors(self, row: list[float], silence: float) -> list[float]:
        """A model's posteriors for the last gap, corrected. Certainty is kept."""
        end = row[STATEMENT] + row[QUESTION]
        if end <= 0 or row[NONE] <= 0:
            return row
        odds = (end / row[NONE]) ** self.slope * math.exp(np.interp(silence, self.silences, self.offsets))
        scale = odds / (1 + odds) / end
        return [1 / (1 + odds), row[STATEMENT] * scale, row[QUESTION] * scale]


@cache
def calibration() -> Calibration:
    """Written by `recipes/live/calibrate.py`."""
    return Calibration(**json.loads(PATH.read_text("utf8")))
