"""Runs the encoder over words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from speechseg.encoder.checkpoint import TOKENIZER
from speechseg.encoder.spelling import running_text, spelling
from speechseg.transcript import Word
from speechseg.windows import windows

# In subwords. A window of 80 scored 0.3 lower on dev, and a longer one is slower.
WINDOW, MARGIN = 190, 8
GPU_WINDOWS = 64


@dataclass(frozen=True, eq=False)
class Encoding:
    """The states of some words' subwords. Chinese characters that form one subword share its state."""

    states: NDArray[np.float16]
    """Shape (subwords, width)."""
    spans: NDArray[np.intp]
    """Each word's first and last subword, shape (words, 2)."""


class Encoder:
    """A converted checkpoint, loaded. Threads may share it."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_truncation()
        self.edges = [cast(int, self._tokenizer.token_to_id(name)) for name in ("<s>", "</s>")]
        self._model = ctranslate2.Encoder(str(folder), device, compute_type="int8", intra_threads=1)
        self._at_once = 1 if device == "cpu" else GPU_WINDOWS

    def encode_words(self, words: Sequence[Word], language: str | None) -> Encoding:
        """Their case and marks are hidden from the encoder. There must be at least one."""
        return self.encode([spelling(word.text, language) for word in words], [not word.space_after for word in words])

    def encode(self, words: Sequence[str], joined: Sequence[bool] = ()) -> Encoding:
        """`words` are from `spelling`, and there is at least one."""
        ids, spans = self.subwords(words, joined)
        return Encoding(self.states(ids), spans)

    def subwords(self, words: Sequence[str], joined: Sequence[bool] = ()) -> tuple[list[int], NDArray[np.intp]]:
        """Their numbers, and each word's first and last."""
        text, places = running_text(words, joined)
        subwords = self._tokenizer.encode(text, add_special_tokens=False)
        # A text of only invisible characters has no subwords.
        ids, offsets = subwords.ids or self.edges[1:], np.array(subwords.offsets or [(0, 0)])
        first = np.searchsorted(offsets[:, 1], places[:, 0], "right").clip(max=len(ids) - 1)
        last = np.maximum(np.searchsorted(offsets[:, 0], places[:, 1]) - 1, first)
        return ids, np.stack([first, last], axis=1)

    def states(self, ids: Sequence[int]) -> NDArray[np.float16]:
        length, firsts, edges = windows(len(ids), WINDOW, MARGIN)
        opening, closing = self.edges
        parts = []
        for done in range(0, len(firsts), self._at_once):
            group = firsts[done : done + self._at_once]
            answers = self._forward([[opening, *ids[first : first + length], closing] for first in group])
            for window, (first, answer) in enumerate(zip(group, answers, strict=True), done):
                parts.append(answer[1 + edges[window] - first : 1 + edges[window + 1] - first].astype(np.float16))
        return np.concatenate(parts)

    def _forward(self, batch: list[list[int]]) -> NDArray[np.float32]:
        import ctranslate2

        states = self._model.forward_batch(batch).last_hidden_state
        return np.array(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))
