"""Weights that no labels went into."""

import numpy as np

from speechseg.topic.arrays import Floats
from speechseg.topic.cues.collect import Cues
from speechseg.topic.cues.phrases import CUE_PHRASES, count_phrases
from speechseg.topic.discourse import Discourse

# No corpus that the bundled prior learns from has audio, events or written text, so these are set by judgement. The
# voice weights have the signs that the literature reports, and are small enough only to choose among nearby gaps.
PRESET_WEIGHTS = {
    "pitch_reset": 0.25,
    "pitch_onset": 0.15,
    "pitch_range": 0.1,
    "energy_reset": 0.15,
    "energy_onset": 0.1,
    "energy_range": 0.0,
    "event": 4.0,
    "refers_back": -2.5,
    "paragraph": 2.0,
    "heading": 30.0,
    "after_heading": -40.0,
}
UNSUPERVISED_WEIGHTS = PRESET_WEIGHTS | {
    "pause_relative": 0.5,
    "silence_before_10": 0.25,
    "overlap": -1.0,
    "speaker_shift_150": 2.0,
    "length_next": 0.5,
}


def unsupervised_log_odds(discourse: Discourse, cues: Cues) -> Floats:
    """A long pause, a change in who speaks and an opening discourse marker, each for about one unit of log-odds."""
    odds = np.zeros(len(discourse) + 1)
    for name, values in cues.flat().items():
        odds += UNSUPERVISED_WEIGHTS.get(name, 0.0) * values
    if "words" in cues.groups and discourse.language == "en":
        odds += count_phrases(discourse, CUE_PHRASES, opening=True)
    return odds
