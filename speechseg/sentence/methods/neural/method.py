"""The `neural` sentence method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from speechseg.errors import MissingExtraError, UsageError
from speechseg.language import base_code
from speechseg.prosody.table import GapTable
from speechseg.sentence.calibration.logistic import sigmoid, three_way
from speechseg.sentence.method import (
    NONE,
    QUESTION,
    STATEMENT,
    Example,
    Posteriors,
    Prediction,
    SentenceMethod,
    Stored,
    TrainOptions,
    finite,
)
from speechseg.sentence.methods.neural.audio_correction import AudioCorrection, with_measured_pauses
from speechseg.sentence.methods.neural.inputs import INPUT_COLUMNS, network_inputs
from speechseg.sentence.methods.neural.network import CAPITAL, COMMA, Floats, Network
from speechseg.sentence.methods.neural.packing import pack, pack_words, unpack, unpack_words
from speechseg.sentence.methods.neural.vocabulary import UNKNOWN, WORD_COLUMN, Vocabulary, hidden_rows

# A wrong capital is more distracting than a missing one, and most so on a word that the model has never seen.
CAPITAL_LOG_ODDS, UNKNOWN_CAPITAL_LOG_ODDS = 1.8, 2.6
COMMA_LOG_ODDS = -0.2
NO_WORDS, NO_TIMES, WORDS_AND_TIMES = KINDS = "no words", "no times", "words and times"


@dataclass(frozen=True, eq=False)
class Neural(SentenceMethod):
    """The network reads words and times; `audio_correction` then adds what pitch, energy and vowel length show.

    Audio has a stage of its own because there is far less of it than of text, too little to train the network on.
    """

    name: ClassVar[str] = "neural"
    accepts = frozenset({"text", "adapt"})
    works_without_words = True

    network: Network
    vocabulary: Vocabulary
    usual_stretch: Floats
    language: str | None = "en"
    """The language whose words it reads; None if it reads none. In any other it goes by timing and prosody."""
    timing_columns: frozenset[str] = INPUT_COLUMNS
    audio_correction: AudioCorrection = field(default_factory=AudioCorrection)
    calibration: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Slope and intercept for the log-odds of an end, by `kind` of input."""
    knows_commas: bool = False
    spellings: Mapping[str, str] | None = None
    """Tokens whose capitals are not simply the first letter; None if the training text had no case."""

    @classmethod
    def check(cls, options: TrainOptions) -> None:
        if options.trained and not isinstance(options.trained[0], Neural):
            raise UsageError(f"only a neural model can be adapted, and this one is {options.trained[0].name}")
        if find_spec("torch") is None:
            raise MissingExtraError("training the neural method", "train")

    @classmethod
    def fit(cls, train: Sequence[Example], dev: Sequence[Example], options: TrainOptions) -> Neural:
        from speechseg.sentence.methods.neural.train.fitting import fit

        return fit(train, dev, options)

    @property
    def columns(self) -> frozenset[str]:
        return self.timing_columns | self.audio_correction.columns

    @property
    def word_groups(self) -> frozenset[str]:
        return frozenset({"lexical"} if self.language else ())

    def reads(self, gaps: GapTable) -> bool:
        own, given = (code and base_code(code) for code in (self.language, gaps.language))
        return own is not None and given in (None, own)

    def kind(self, gaps: GapTable) -> str:
        if not self.reads(gaps):
            return NO_WORDS
        return NO_TIMES if np.isnan(gaps.column("word_duration")).all() else WORDS_AND_TIMES

    def outputs(self, gaps: GapTable) -> tuple[Floats, NDArray[np.int64]]:
        """The network's outputs, and each word's row in the embedding table."""
        rows = self.vocabulary.rows(gaps.tokens) if self.reads(gaps) else hidden_rows(len(gaps))
        columns = with_measured_pauses(gaps) if "silence" in self.columns else gaps.columns
        known = {name: values for name, values in columns.items() if name in self.timing_columns}
        word_rows = rows[:, WORD_COLUMN]
        return self.network.outputs(rows, network_inputs(gaps.tokens, known, self.usual_stretch[word_rows])), word_rows

    def posteriors(self, gaps: GapTable) -> Posteriors:
        return self._posteriors(gaps, self.outputs(gaps)[0])

    def _posteriors(self, gaps: GapTable, outputs: Floats) -> Posteriors:
        slope, intercept = self.calibration.get(self.kind(gaps), (1.0, 0.0))
        end = slope * end_log_odds(outputs) + intercept + self.audio_correction.log_odds(gaps)
        return three_way(sigmoid(end), sigmoid(outputs[:, QUESTION] - outputs[:, STATEMENT]))

    def predict(self, gaps: GapTable) -> Prediction:
        outputs, word_rows = self.outputs(gaps)
        posteriors = self._posteriors(gaps, outputs)
        if not self.reads(gaps):
            return Prediction(posteriors)
        spellings = {}
        if self.spellings is not None:
            needed = np.where(word_rows == UNKNOWN, UNKNOWN_CAPITAL_LOG_ODDS, CAPITAL_LOG_ODDS)
            for at in np.flatnonzero(outputs[:, CAPITAL] > needed).tolist():
                token = gaps.tokens[at]
                spellings[at] = self.spellings.get(token) or token[:1].upper() + token[1:]
        if not self.knows_commas:
            return Prediction(posteriors, None, spellings)
        # A gap that was nearly a sentence end reads better with a comma than with nothing.
        comma = 1 - posteriors[:, NONE] * sigmoid(-outputs[:, COMMA])
        return Prediction(posteriors, comma > sigmoid(np.array(COMMA_LOG_ODDS)), spellings)

    def store(self) -> Stored:
        settings = {
            "language": self.language,
            "timing_columns": sorted(self.timing_columns),
            "listener": self.audio_correction.settings(),
            "calibration": {kind: list(line) for kind, line in self.calibration.items()},
            "knows_commas": self.knows_commas,
        }
        arrays = pack(self.network)
        arrays |= {"words": pack_words(self.vocabulary.words), "pairs": self.vocabulary.pairs}
        arrays["usual_stretch"] = self.usual_stretch
        if self.spellings is not None:
            arrays["spellings"] = pack_words(self.spellings.values())
        return Stored(settings, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> Neural:
        settings, arrays = stored.settings, stored.arrays
        if not isinstance(settings["language"], str | None):
            raise TypeError("its language is not a code")
        return cls(
            unpack(arrays),
            Vocabulary(unpack_words(arrays["words"]), arrays["pairs"]),
            arrays["usual_stretch"],
            settings["language"],
            frozenset(settings["timing_columns"]),
            AudioCorrection.from_settings(settings["listener"]),
            {kind: tuple(finite(line, 2).tolist()) for kind, line in settings["calibration"].items()},
            settings["knows_commas"],
            {form.lower(): form for form in unpack_words(arrays["spellings"])} if "spellings" in arrays else None,
        )


def end_log_odds(outputs: Floats) -> NDArray[np.float64]:
    return (np.logaddexp(outputs[:, STATEMENT], outputs[:, QUESTION]) - outputs[:, NONE]).astype(np.float64)
