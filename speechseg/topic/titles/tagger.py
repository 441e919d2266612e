"""English parts of speech, from a small convolutional network that needs neither capitals nor punctuation.

A tag is one character, so that phrases can be found with regular expressions over a string of them.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices
from speechseg.topic.titles.tokens import SENTENCE_END, Tokens

TAGS = {
    "N": "noun",
    "M": "name",
    "J": "adjective, or participle before a noun",
    "S": "possessive noun",
    "9": "number",
    "V": "verb in its base form",
    "Z": "verb in -s",
    "E": "past tense or participle",
    "G": "verb in -ing",
    "P": "preposition that belongs to a noun",
    "p": "other preposition",
    "d": "determiner",
    "y": "possessive pronoun",
    "i": "other pronoun",
    "x": "auxiliary or copula",
    "u": "verb particle",
    "t": "infinitive marker",
    "c": "conjunction",
    "r": "adverb",
    "w": "question word",
    "o": "anything else",
}
# The log rate per million words, and the burstiness, of a word that the counts do not hold.
UNKNOWN_STATISTICS = (-1.3, 0.5)
STATISTICS_SCALE = 10

Weights = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Tagger:
    words: dict[str, int]
    """Rows of the `word` and `statistics` arrays. Row 0 is for unknown words."""
    endings: dict[str, int]
    arrays: dict[str, np.ndarray]

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Tagger:
        def rows(name: str) -> dict[str, int]:
            return {text: row for row, text in enumerate(arrays[name].tobytes().decode().split("\n"), 1)}

        return cls(rows("words"), rows("endings"), arrays)

    def inputs(self, tokens: Tokens) -> Indices:
        """For each token, its rows in the `word`, `ending` (twice) and `shape` tables."""
        rows = [self._rows(form) for form in tokens.forms]
        inputs = np.array(rows, np.intp).reshape(-1, 4)[tokens.form]
        inputs[:, 3] += 2 * tokens.mark + tokens.capital
        return inputs

    def _rows(self, form: str) -> tuple[int, int, int, int]:
        word = self.words.get(form) or self.words.get(form.removesuffix("'s").rpartition("-")[2], 0)
        shape = 0 if form.isalpha() else 1 if form[0].isdigit() else 2 if "'" in form else 3
        return word, self.endings.get(form[-2:], 0), self.endings.get(form[-4:], 0), shape * 2 * (SENTENCE_END + 1)

    def tag(self, tokens: Tokens) -> tuple[Indices, Floats, Flags]:
        """Each token's place in TAGS, the probability of that, and whether it continues a noun phrase."""
        arrays, rows = self.arrays, self.inputs(tokens)
        embedded = arrays["word"][rows[:, 0]] * arrays["word_scale"] + arrays["shape"][rows[:, 3]]
        embedded += arrays["ending"][rows[:, 1]] + arrays["ending"][rows[:, 2]]
        hidden = np.maximum(_convolve(embedded, arrays["first"]) + arrays["first_bias"], 0)
        hidden += np.maximum(_convolve(hidden, arrays["second"]) + arrays["second_bias"], 0)
        scores = hidden @ arrays["output"] + arrays["output_bias"]
        tags = scores[:, :-1]
        return tags.argmax(axis=1), 1 / np.exp(tags - tags.max(axis=1, keepdims=True)).sum(axis=1), scores[:, -1] > 0

    def statistics(self, forms: list[str]) -> Floats:
        """For each form, how common it is in speech at large, and how much it comes in bursts."""
        rows = [self.words.get(form.removesuffix("'s"), 0) for form in forms]
        return self.arrays["statistics"][rows] / STATISTICS_SCALE


def _convolve(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    padded = np.pad(values, ((len(kernel) // 2,) * 2, (0, 0)))
    return sum(padded[shift : shift + len(values)] @ weights for shift, weights in enumerate(kernel))  # type: ignore[return-value]


def load_arrays(name: str) -> Weights:
    """One of this package's files of weights. They are stored in half precision, in which numpy is slow."""
    with files("speechseg.topic.titles").joinpath(name).open("rb") as stream, np.load(stream) as stored:
        return {key: array.astype(np.float32) if array.dtype == np.float16 else array for key, array in stored.items()}


@cache
def english_tagger() -> Tagger:
    return Tagger.from_arrays(load_arrays("tagger.npz"))
