"""Weights that no labels went into, and the list of cue phrases."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats
from speechseg.topic.cues.collect import Cues
from speechseg.topic.discourse import Discourse
from speechseg.topic.terms import fold, split_word

# No corpus that the bundled prior learns from has audio or layout, so these are set by judgement. The signs of the
# voice weights are those that the literature reports; they are small enough only to choose among nearby gaps.
PRESET_WEIGHTS = {
    "pitch_reset": 0.25,
    "pitch_onset": 0.15,
    "pitch_range": 0.1,
    "energy_reset": 0.15,
    "energy_onset": 0.1,
    "energy_range": 0.0,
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
# English discourse markers of the kind that Hirschberg and Litman (1993) studied.
CUE_PHRASES = (
    *("actually", "alright", "all right", "also", "and", "anyway", "but", "by the way", "finally", "first", "further"),
    *("however", "incidentally", "let's", "moving on", "next", "now", "ok", "okay", "right", "second", "so", "well"),
)


def count_phrases(discourse: Discourse, phrases: Sequence[str], opening: bool = False) -> Floats:
    """By position, how often the phrases occur in the next sentence, or only at its start."""
    pieces, sentence = discourse.pieces, discourse.sentence_of_piece
    numbers = {form: number for number, form in enumerate(pieces.forms)}
    counts = np.zeros(len(discourse) + 1)
    for phrase in dict.fromkeys(phrases):
        forms = [fold(piece) for word in phrase.split() for piece in split_word(word, discourse.language)]
        if not forms or any(form not in numbers for form in forms):
            continue
        firsts = np.flatnonzero(pieces.form == numbers[forms[0]])
        firsts = firsts[firsts + len(forms) <= discourse.piece_offsets[sentence[firsts] + 1]]
        for offset, form in enumerate(forms[1:], 1):
            firsts = firsts[pieces.form[firsts + offset] == numbers[form]]
        if opening:
            firsts = firsts[firsts == discourse.piece_offsets[sentence[firsts]]]
        np.add.at(counts, sentence[firsts], 1)
    return counts


def unsupervised_log_odds(discourse: Discourse, cues: Cues) -> Floats:
    """A long pause, a change in who speaks and an opening discourse marker, each for about one unit of log-odds."""
    odds = np.zeros(len(discourse) + 1)
    for name, values in cues.flat().items():
        odds += UNSUPERVISED_WEIGHTS.get(name, 0.0) * values
    if "words" in cues.groups and discourse.language == "en":
        odds += count_phrases(discourse, CUE_PHRASES, opening=True)
    return odds
