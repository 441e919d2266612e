"""Runs the frozen encoder over words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from speechseg.encoder.checkpoint import TOKENIZER, UPPER
from speechseg.encoder.spelling import running_text, spelling
from speechseg.encoder.upper import UpperLayers
from speechseg.transcript import Word
from speechseg.windows import windows

# In subwords. A window of 80 scored 0.3 lower on dev, and a longer one is slower.
WINDOW, MARGIN = 190, 8
GPU_WINDOWS, MASKED_WINDOWS = 64, 12


@dataclass(frozen=True, eq=False)
class Encoding:
    """The states of some words' subwords. Chinese characters that form one subword share its state."""

    states: NDArray[np.float16]
    """Shape (subwords, width)."""
    spans: NDArray[np.intp]
    """Each word's first and last subword, shape (words, 2)."""
    ids: NDArray[np.int32]
    """The subwords' numbers."""


class MaskReading(NamedTuple):
    """What the model makes of masks that were put between subwords, with a row for each."""

    states: NDArray[np.float16]
    """Shape (masks, 2, width): from the layer that gives words their states, and from the top."""
    logits: NDArray[np.float32]
    """The pretrained model's own log-probabilities that each hides a word, a comma, a stop or a question mark."""


class Encoder:
    """A converted checkpoint, loaded. Threads may share it."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_truncation()
        *self._edges, self._mask = (cast(int, self._tokenizer.token_to_id(n)) for n in ("<s>", "</s>", "<mask>"))
        self._upper = UpperLayers(folder / UPPER)
        self._model = ctranslate2.Encoder(str(folder), device, compute_type="int8", intra_threads=1)
        self._at_once = 1 if device == "cpu" else GPU_WINDOWS

    def encode_words(self, words: Sequence[Word], language: str | None) -> Encoding:
        """Their case and marks are hidden from the encoder. There must be at least one."""
        return self.encode([spelling(word.text, language) for word in words], [not word.space_after for word in words])

    def encode(self, words: Sequence[str], joined: Sequence[bool] = ()) -> Encoding:
        """`words` are from `spelling`, and there is at least one."""
        text, places = running_text(words, joined)
        subwords = self._tokenizer.encode(text, add_special_tokens=False)
        # A text of only invisible characters has no subwords.
        ids, offsets = subwords.ids or self._edges[1:], np.array(subwords.offsets or [(0, 0)])
        first = np.searchsorted(offsets[:, 1], places[:, 0], "right").clip(max=len(ids) - 1)
        last = np.maximum(np.searchsorted(offsets[:, 0], places[:, 1]) - 1, first)
        return Encoding(self.states(ids), np.stack([first, last], axis=1), np.array(ids, np.int32))

    def states(self, ids: Sequence[int]) -> NDArray[np.float16]:
        length, firsts, edges = windows(len(ids), WINDOW, MARGIN)
        opening, closing = self._edges
        parts = []
        for done in range(0, len(firsts), self._at_once):
            group = firsts[done : done + self._at_once]
            answers = self._forward([[opening, *ids[first : first + length], closing] for first in group])
            for window, (first, answer) in enumerate(zip(group, answers, strict=True), done):
                parts.append(answer[1 + edges[window] - first : 1 + edges[window + 1] - first].astype(np.float16))
        return np.concatenate(parts)

    def read_masks(self, ids: NDArray[np.int32], before: NDArray[np.intp]) -> MaskReading:
        """Read the text again with a mask before each of these subwords. They ascend, and there is at least one."""
        masked, masks = np.insert(ids, before, self._mask).tolist(), before + np.arange(len(before))
        length, firsts, edges = windows(len(masked), WINDOW, MARGIN)
        opening, closing = self._edges
        owners, parts = np.searchsorted(edges, masks, "right") - 1, []
        wanted = np.unique(owners)
        for done in range(0, len(wanted), MASKED_WINDOWS):
            group = wanted[done : done + MASKED_WINDOWS]
            batch = [[opening, *masked[first : first + length], closing] for first in firsts[group]]
            step = self._at_once
            states = np.concatenate([self._forward(batch[at : at + step]) for at in range(0, len(batch), step)])
            own = np.isin(owners, group)
            rows, places = np.searchsorted(group, owners[own]), 1 + masks[own] - firsts[owners[own]]
            top, logits = self._upper.predict(states, rows, places)
            parts.append((np.stack([states[rows, places], top], axis=1).astype(np.float16), logits))
        return MaskReading(*map(np.concatenate, zip(*parts, strict=True)))

    def _forward(self, batch: list[list[int]]) -> NDArray[np.float32]:
        import ctranslate2

        states = self._model.forward_batch(batch).last_hidden_state
        return np.array(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))
