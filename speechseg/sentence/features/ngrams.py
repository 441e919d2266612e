"""N-grams before, after and across a gap (§1.5.1), as integers, so that looking them up is one sorted search."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.features.streams import ABSENT, EDGE, SYMBOL_BITS, Symbols

# A template lists up to three streams with offsets. Word 0 is the last before the gap, and word 1 the first after it.
_WINDOWS = ((0,), (1,), (-1,), (2,), (-1, 0), (0, 1), (1, 2), (-2, -1, 0), (-1, 0, 1), (0, 1, 2), (1, 2, 3))
_WORDS, _TAGS = (
    tuple(" ".join(f"{stream}[{at}]" for at in window) for window in _WINDOWS) for stream in ("word", "tag")
)
END_TEMPLATES = (
    *_WORDS,
    *_TAGS,
    "word[-2]",
    "word[3]",
    "suffix[0]",
    "suffix[1]",
    "repeat[0]",
    "word[0] pause[0]",
    "word[1] pause[0]",
    "word[0] pause[-1] pause[0]",
    "word[1] pause[0] pause[1]",
    "pause[-1] pause[0] pause[1]",
    "word[0] stretch[0]",
)
QUESTION_TEMPLATES = (
    *("word[0]", "word[1]", "word[-1] word[0]", "word[-2] word[-1] word[0]", "word[1] word[2]", "suffix[0]"),
    *("word[-2] word[-1]", "word[-3] word[-2]", "tag[0]", "tag[-1] tag[0]"),
    *("first[0]", "second[0]", "first[0] second[0]", "second[0] third[0]", "first[0] second[0] third[0]"),
    *("length[0]", "word[0] length[0]", "word[0] pause[0]"),
)
_REACH = 3


def terms(template: str) -> list[tuple[str, int]]:
    """
    >>> terms("word[-1] pause[0]")
    [('word', -1), ('pause', 0)]
    """
    return [(stream, int(offset)) for stream, offset in re.findall(r"(\w+)\[(-?\d+)\]", template)]


def ngram_keys(templates: Sequence[str], streams: Mapping[str, Symbols]) -> NDArray[np.int64]:
    """Each template's symbols packed into one integer, negative if any is absent; shape (templates, gaps)."""
    count = len(streams["pause"])
    edge = np.full(_REACH, EDGE)
    padded = {name: np.concatenate([edge, symbols, edge]) for name, symbols in streams.items()}
    keys = np.zeros((len(templates), count), np.int64)
    for row, template in zip(keys, templates, strict=True):
        absent = np.zeros(count, np.bool_)
        for stream, offset in terms(template):
            symbols = padded[stream][_REACH + offset : _REACH + offset + count]
            absent |= symbols == ABSENT
            row <<= SYMBOL_BITS
            row |= symbols
        row[absent] = ABSENT
    return keys


@dataclass(frozen=True, eq=False)
class NgramIndex:
    """Numbers the n-grams that training saw more than once."""

    keys: NDArray[np.int64]
    """Sorted within each template."""
    bounds: NDArray[np.int64]
    """Template t owns keys[bounds[t]:bounds[t + 1]]."""

    @classmethod
    def fit(cls, keys: NDArray[np.int64], original: NDArray[np.bool_]) -> NgramIndex:
        """Gaps that are copies count only towards n-grams that no `original` gap has, such as an unknown pause's."""
        kept = []
        for row in keys:
            (own, own_counts), (copied, copied_counts) = (
                np.unique(row[rows & (row >= 0)], return_counts=True) for rows in (original, ~original)
            )
            new = (copied_counts > 1) & ~np.isin(copied, own, assume_unique=True)
            kept.append(np.sort(np.concatenate([own[own_counts > 1], copied[new]])))
        return cls(np.concatenate([np.empty(0, np.int64), *kept]), np.cumsum([0, *map(len, kept)]))

    def __len__(self) -> int:
        return len(self.keys)

    def look_up(self, keys: NDArray[np.int64]) -> NDArray[np.int32]:
        """The n-grams' numbers, or -1; shape (gaps, templates)."""
        numbers = np.full(keys.shape[::-1], -1, np.int32)
        for template, row in enumerate(keys):
            first, stop = self.bounds[template : template + 2]
            if stop > first:
                at = first + np.searchsorted(self.keys[first : stop - 1], row)
                numbers[:, template] = np.where(self.keys[at] == row, at, -1)
        return numbers
