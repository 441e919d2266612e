"""Static word vectors, so that two stretches can be alike in meaning without sharing a word."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import Stemmer
from numpy.typing import NDArray

from speechseg.topic.discourse import Discourse


def stems_of(words: Sequence[str]) -> list[str]:
    """The keys of the vectors. They do not follow the stemmer that a user chooses for the terms."""
    return list(Stemmer.Stemmer("en", 0).stemWords(words))


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8], NDArray[np.float16]]:
    with files("speechseg.topic").joinpath("word_vectors.npz").open("rb") as file, np.load(file) as stored:
        stems = stored["stems"].tobytes().decode().split()
        return dict(zip(stems, range(len(stems)), strict=True)), stored["directions"], stored["lengths"]


def form_vectors(discourse: Discourse) -> NDArray[np.float32]:
    """A row for each distinct form of an English text."""
    return word_vectors(discourse.pieces.forms)


def word_vectors(words: Sequence[str]) -> NDArray[np.float32]:
    """A row for each lower-case word. A common word's is short, and an unknown word's is zero."""
    numbers, directions, lengths = _table()
    rows = np.array([numbers.get(stem, -1) for stem in stems_of(words)], np.intp)
    vectors = directions[rows].astype(np.float32)
    vectors *= (lengths[rows] * (rows >= 0) / np.linalg.norm(vectors, axis=1))[:, None]
    return vectors
