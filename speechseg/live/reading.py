"""The offline features, model and decoder, run on the latest words of a channel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from speechseg.models import Model
from speechseg.prosody.table import GapTable
from speechseg.prosody.timeline import Timeline
from speechseg.prosody.timing import timing_columns
from speechseg.render.text import display_forms
from speechseg.sentence.calibration.logistic import logit, sigmoid
from speechseg.sentence.decode.decoder import Labels, SentenceOptions, weigh
from speechseg.sentence.decode.layout import with_layout
from speechseg.sentence.decode.marks import Marks
from speechseg.sentence.method import NONE, STATEMENT, Posteriors, Prediction
from speechseg.tokens import token
from speechseg.transcript import Word

if TYPE_CHECKING:
    from speechseg.live.audio import RecentAudio

# Features that whole recordings take from all their words, such as a speaker's rate, come from the last so many.
HISTORY_WORDS = 300
# On a short window the model finds 7% more ends than on a whole recording. Adding this to the log-odds of its
# threshold evens that out, on Earnings-21 dev.
THRESHOLD_SHIFT = 0.2
# A gap of exactly zero before a word with estimated times would count as unknown.
SHORTEST_PAUSE = 0.001


class Guess(NamedTuple):
    """What the model says of one word and the gap after it."""

    posteriors: Sequence[float]
    comma: bool | None
    spelling: str | None


@dataclass(frozen=True, eq=False)
class Reading:
    """Words with the decoder's evidence about them. The last is a placeholder for the word that is yet to come."""

    words: Sequence[Word]
    prediction: Prediction
    marks: Marks
    weighed: Posteriors


@dataclass(frozen=True, eq=False)
class WindowReader:
    """A model with the options and the language that it is used with."""

    model: Model
    options: SentenceOptions
    language: str

    @cached_property
    def _tuned(self) -> float:
        return float(sigmoid(logit(np.array(self.model.threshold)) + THRESHOLD_SHIFT))

    @cached_property
    def threshold(self) -> float:
        return self.options.threshold_for(self._tuned)

    def guess(
        self, words: Sequence[Word], count: int, silence: float, others: Sequence[Timeline], audio: RecentAudio | None
    ) -> list[Guess]:
        """For the last `count` words, which `silence` has followed so far. `others` are the other channels."""
        words = words[-max(HISTORY_WORDS, count) :]
        extended = [*words, _next_word(words[-1], silence)]
        timeline = Timeline.of(extended)
        columns = timing_columns(timeline, [token(word.text) for word in extended], others)
        if audio is not None and self.model.uses_audio:
            columns |= audio.columns(timeline, others)
        columns = {name: values[:-1] for name, values in columns.items()}
        found = self.model.method.predict_last(GapTable(words, columns, words[0].channel, self.language), count)
        commas = [None] * count if found.commas is None else found.commas.tolist()
        rows = found.posteriors.tolist()
        return [Guess(rows[place], commas[place], found.spellings.get(place)) for place in range(count)]

    def read(self, words: Sequence[Word], guesses: Sequence[Guess], silence: float) -> Reading:
        """Weigh the guesses against the words' own marks, layout and speakers."""
        words = [*words, _next_word(words[-1], silence)]
        prediction = Prediction(
            np.array([*(guess.posteriors for guess in guesses), np.eye(3)[NONE]]),
            None if guesses[-1].comma is None else np.array([*(bool(guess.comma) for guess in guesses), False]),
            {place: guess.spelling for place, guess in enumerate(guesses) if guess.spelling},
        )
        marks = Marks.of(words, self.language, prose=False)
        if not self.model.knows(self.language):
            prediction = with_layout(prediction, words, marks, self.options, self._tuned, self.language)
        hears_turns = "speaker_change" in self.model.method.columns
        use, weights = self.options.marks, self.model.mark_weights
        weighed = weigh(prediction.posteriors, words, marks, use, self.threshold, hears_turns, weights)
        return Reading(words, prediction, marks, weighed)

    def forms(self, reading: Reading, labels: Labels) -> list[str]:
        """Each word but the placeholder as it is displayed, if sentences end where `labels` say."""
        labels = np.append(labels, np.int8(STATEMENT))
        use = self.options.marks
        return display_forms(reading.words, labels, reading.prediction, reading.marks, use, self.language)[:-1]


def _next_word(last: Word, silence: float) -> Word:
    """It gives the last gap a pause, and keeps the decoder from taking that gap for the recording's end."""
    start = (last.end or 0.0) + max(silence, SHORTEST_PAUSE)
    return Word("<unk>", start, start, last.speaker, last.channel, estimated=True)
