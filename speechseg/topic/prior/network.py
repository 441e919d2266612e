"""A small convolutional network over sentences that scores how much each gap looks like a change of subject.

It reads the cues that need no times, and the common words of each sentence. Its output is one term of the prior's
log-odds, so stored priors rely on it as they do on a cue: a retrained network needs a new version of the prior.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from speechseg.topic.arrays import Floats, Indices
from speechseg.topic.cues.collect import Cues, with_network_cues
from speechseg.topic.discourse import Discourse

Singles = NDArray[np.float32]
DILATIONS = (1, 2, 4, 8)
# Words within this many of a sentence's start are its opening.
OPENING = 6
BAGS = ("first", "opening", "whole")


@dataclass(frozen=True, eq=False)
class Phrases:
    """The cue words and pairs of words that occur in a document, in the order of their sentences."""

    number: Indices
    sentence: Indices
    offset: Indices
    """The number of words before it in its sentence."""

    def in_bag(self, bag: str) -> tuple[Indices, Indices]:
        """The numbers and the sentences of the phrases that one of `BAGS` holds."""
        kept = self.offset < {"first": 1, "opening": OPENING, "whole": np.inf}[bag]
        return self.number[kept], self.sentence[kept]


def find_phrases(discourse: Discourse, numbers: Mapping[str, int]) -> Phrases:
    """`numbers` maps words, and pairs written with a space between, to rows of the embedding."""
    forms, form, sentence = discourse.pieces.forms, discourse.pieces.form, discourse.sentence_of_piece
    single = np.array([numbers.get(text, -1) for text in forms], np.intp)[form]
    joined = np.flatnonzero((single[:-1] >= 0) & (single[1:] >= 0) & (sentence[:-1] == sentence[1:]))
    keys, key_of_pair = np.unique(form[joined] * len(forms) + form[joined + 1], return_inverse=True)
    known = [numbers.get(f"{forms[key // len(forms)]} {forms[key % len(forms)]}", -1) for key in keys.tolist()]
    both = np.column_stack([single, np.full(len(form), -1)])
    both[joined, 1] = np.array(known, np.intp)[key_of_pair]
    piece = np.nonzero(both >= 0)[0]
    return Phrases(both[both >= 0], sentence[piece], piece - discourse.piece_offsets[sentence[piece]])


def dense_inputs(cues: Cues, names: Sequence[str], sentences: int) -> Singles:
    """A row for the gap before each sentence. A group's own name is 1 where the document has that group."""
    flat = cues.flat() | {group: np.ones(sentences) for group in cues.groups}
    inputs = np.zeros((sentences, len(names)), np.float32)
    for column, name in enumerate(names):
        if name in flat:
            inputs[:, column] = flat[name][:sentences]
    return inputs


@dataclass(frozen=True, eq=False)
class Network:
    """Several small networks, averaged. Each array's first axis is the member."""

    inputs: Sequence[str]
    phrases: Sequence[str]
    arrays: Mapping[str, Singles]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {phrase: number for number, phrase in enumerate(self.phrases)}

    def log_odds(self, discourse: Discourse, cues: Cues) -> Floats:
        """By position, relative to an average gap. Outside English it reads no words."""
        reads = discourse.language == "en" and "words" in cues.groups
        phrases = find_phrases(discourse, self._numbers if reads else {})
        dense = dense_inputs(with_network_cues(discourse, cues), self.inputs, len(discourse))
        bags = [phrases.in_bag(bag) for bag in BAGS]
        members = range(len(self.arrays["output"]))
        return np.append(np.mean([self._member(member, dense, bags) for member in members], axis=0, dtype=float), 0)

    def _member(self, member: int, dense: Singles, bags: Sequence[tuple[Indices, Indices]]) -> Singles:
        arrays = {name: array[member] for name, array in self.arrays.items()}
        size = len(dense)
        columns = [dense, *(_bag_sums(arrays["embedding"][number], sentence, size) for number, sentence in bags)]
        state = np.maximum(np.hstack(columns) @ arrays["input"].T + arrays["input_bias"], 0)
        for dilation, kernel, bias in zip(DILATIONS, arrays["kernels"], arrays["kernel_biases"], strict=True):
            padded = np.pad(state, ((dilation, dilation), (0, 0)))
            taps = np.hstack([padded[:size], state, padded[2 * dilation :]])
            state = state + np.maximum(taps @ kernel.T + bias, 0)
        return state @ arrays["output"] + arrays["output_bias"]


def _bag_sums(vectors: Singles, sentence: Indices, size: int) -> Singles:
    """Each sentence's sum, over the square root of the number of terms in it."""
    sums = np.zeros((size, vectors.shape[1]), np.float32)
    holders, firsts, counts = np.unique(sentence, return_index=True, return_counts=True)
    if len(holders):
        sums[holders] = np.add.reduceat(vectors, firsts) / np.sqrt(counts)[:, None]
    return sums


def load_network(stored: Mapping[str, NDArray]) -> Network:
    inputs, phrases = (stored[name].tobytes().decode().split("\n") for name in ("inputs", "phrases"))
    arrays = {name: np.array(stored[name], np.float32, order="C") for name in stored.keys() - {"inputs", "phrases"}}
    return Network(inputs, phrases, arrays)


@cache
def bundled_network() -> Network:
    with files("speechseg.topic.prior").joinpath("network.npz").open("rb") as file, np.load(file) as stored:
        return load_network(stored)
