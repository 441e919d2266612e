"""With the large model: a linear probe of the encoder's states for whether a sentence's first words open a topic.

It learnt from English. The encoder gives a translation much the same states, so it serves other languages too.
"""

from __future__ import annotations

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from speechseg.topic.arrays import Floats, Indices, running_total
from speechseg.topic.discourse import CHARACTERS_PER_WORD, Discourse
from speechseg.transcript import Word

if TYPE_CHECKING:
    from speechseg.encoder import Encoder

OPENING_WORDS = 10
# Only the likeliest gaps are encoded, one for so many words, which costs a twelfth of encoding the recording.
WORDS_PER_CANDIDATE, FEWEST_CANDIDATES = 120, 20
OPENINGS_AT_ONCE = 200
# Where the prior knows the language's cue words, and where it does not. Chosen on the dev sets of the chapters.
ADDED_WEIGHT, SOLE_WEIGHT = 0.35, 1.2


def opening_words(discourse: Discourse, position: int) -> list[Word]:
    pieces, first = discourse.pieces, discourse.piece_offsets[position]
    size = round(OPENING_WORDS * (CHARACTERS_PER_WORD if pieces.unspaced[first : first + 1].any() else 1))
    own = zip(pieces.spelling[first : first + size], pieces.unspaced[first : first + size], strict=True)
    return [Word(pieces.spellings[number], space_after=not unspaced) for number, unspaced in own] or [Word("-")]


def opening_states(openings: list[list[Word]], encoder: Encoder, language: str) -> NDArray[np.float32]:
    """The mean state of each. They are encoded end to end, which is several times faster than one at a time."""
    means = []
    for done in range(0, len(openings), OPENINGS_AT_ONCE):
        group = openings[done : done + OPENINGS_AT_ONCE]
        encoding = encoder.encode_words([word for opening in group for word in opening], language)
        edges = running_total(np.array([len(opening) for opening in group]))
        for first, last in zip(encoding.spans[edges[:-1], 0], encoding.spans[edges[1:] - 1, 1], strict=True):
            means.append(encoding.states[first : last + 1].mean(axis=0, dtype=np.float32))
    return np.array(means)


def candidates(discourse: Discourse, odds: Floats) -> Indices:
    count = max(round(discourse.size / WORDS_PER_CANDIDATE), FEWEST_CANDIDATES)
    return 1 + np.argsort(-odds[1:-1], kind="stable")[:count]


def opening_gain(discourse: Discourse, odds: Floats, encoder: Encoder, has_read_words: bool) -> Floats:
    """What to add to `odds`. It is centred, which also takes away what the language adds to every state."""
    gain, positions = np.zeros(len(odds)), np.sort(candidates(discourse, odds))
    if len(positions):
        openings = [opening_words(discourse, position) for position in positions]
        scores = opening_states(openings, encoder, discourse.language) @ _probe()
        gain[positions] = (scores - scores.mean()) * (ADDED_WEIGHT if has_read_words else SOLE_WEIGHT)
    return gain


@cache
def _probe() -> NDArray[np.float32]:
    with files("speechseg.topic.prior").joinpath("openings.npy").open("rb") as file:
        return np.load(file)
