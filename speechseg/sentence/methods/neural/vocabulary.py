"""Turns tokens into rows of one embedding table: the word, pieces of its spelling, and the pair across the gap."""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

# Row 0 is always zero. HIDDEN stands for every word of a language that the network does not know.
NOTHING, HIDDEN, UNKNOWN = range(3)
RESERVED = 3
PIECE_ROWS = 8192
PIECES = 4
WORD_COLUMN, PAIR_COLUMN = 0, PIECES + 1

_YEAR = re.compile(r"(19|20)\d\d")
_NUMBER = re.compile(r"\d+([.,:]\d+)*")


@lru_cache(maxsize=1 << 17)
def entry(token: str) -> str:
    """The vocabulary entry for a token. Numbers share one, and spelt letters lose their separators.

    >>> [entry(token) for token in ("2021", "$3.50", "q4", "p_d_a_", "u.s")]
    ['1999', '$0', 'q0', 'pda', 'us']
    """
    if _YEAR.fullmatch(token):
        return "1999"
    return _NUMBER.sub("0", token).replace("_", "").replace(".", "") or token


@lru_cache(maxsize=1 << 17)
def _pieces(word: str) -> tuple[int, ...]:
    """Hashed prefix and suffixes, which tell an unknown word's part of speech."""
    spelt = ("<" + word[:3], word[-2:] + ">", word[-3:] + ">>", word[-4:] + ">>>")
    return tuple(RESERVED + zlib.crc32(piece.encode("utf8", "replace")) % PIECE_ROWS for piece in spelt)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The table's rows are the reserved ones, then pieces, words and pairs."""

    words: Sequence[str]
    pairs: NDArray[np.int64]
    """Sorted keys of the word pairs that have a row."""

    @classmethod
    def count(cls, texts: Iterable[tuple[Sequence[str], float]], most_words: int, most_pairs: int) -> Vocabulary:
        """The commonest words and pairs in weighted texts. Rare words stay unknown, so that unknown is learnt too."""
        texts = list(texts)
        weighted: dict[str, float] = {}
        seen: Counter[str] = Counter()
        for tokens, weight in texts:
            for word, count in Counter(map(entry, tokens)).items():
                weighted[word] = weighted.get(word, 0) + count * weight
                seen[word] += count
        common = sorted((word for word in weighted if seen[word] >= 3), key=lambda word: (-weighted[word], word))
        bare = cls(common[:most_words], np.empty(0, np.int64))
        keys = [bare._pair_keys(bare.rows(tokens)[:, WORD_COLUMN]) for tokens, _ in texts]
        unique, counts = np.unique(np.concatenate(keys), return_counts=True)
        kept = np.argsort(-counts, kind="stable")[:most_pairs]
        return cls(bare.words, np.sort(unique[kept[counts[kept] >= 20]]))

    def extended(self, words: Sequence[str]) -> Vocabulary:
        """With rows for more words, after the present words' rows."""
        first, second = np.divmod(self.pairs, self.first_pair_row)
        new = [word for word in words if word not in self._word_rows]
        return Vocabulary([*self.words, *new], first * (self.first_pair_row + len(new)) + second)

    def rows_in(self, other: Vocabulary) -> NDArray[np.int64]:
        """For each row of this table, the row that `other` would use in its place."""
        known = [other._word_rows.get(word, UNKNOWN) for word in self.words]
        rows = np.array([*range(RESERVED + PIECE_ROWS), *known], np.int64)
        first, second = np.divmod(self.pairs, self.first_pair_row)
        return np.append(rows, other._pair_rows(rows[first] * other.first_pair_row + rows[second]))

    @property
    def first_pair_row(self) -> int:
        return RESERVED + PIECE_ROWS + len(self.words)

    def __len__(self) -> int:
        return self.first_pair_row + len(self.pairs)

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(RESERVED + PIECE_ROWS, self.first_pair_row), strict=True))

    def word_rows(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        """The word column of `rows`."""
        return np.fromiter(map(self._word_rows.get, map(entry, tokens), repeat(UNKNOWN)), np.int64, len(tokens))

    def rows(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        """The rows to add up for each token, shape (tokens, PIECES + 2)."""
        numbers: dict[str, int] = {}
        kinds = np.array([numbers.setdefault(token, len(numbers)) for token in tokens], np.intp)
        known = self._word_rows
        table = [(known.get(word, UNKNOWN), *_pieces(word), NOTHING) for word in map(entry, numbers)]
        rows = np.array(table, np.int64).reshape(-1, PIECES + 2)[kinds]
        rows[:-1, PAIR_COLUMN] = self._pair_rows(self._pair_keys(rows[:, WORD_COLUMN]))
        return rows

    def _pair_rows(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        if not len(self.pairs):
            return np.full_like(keys, NOTHING)
        at = np.searchsorted(self.pairs, keys).clip(max=len(self.pairs) - 1)
        return np.where(self.pairs[at] == keys, self.first_pair_row + at, NOTHING)

    def _pair_keys(self, word_rows: NDArray[np.int64]) -> NDArray[np.int64]:
        return word_rows[:-1] * self.first_pair_row + word_rows[1:]


def hidden_rows(count: int) -> NDArray[np.int64]:
    """The rows for words that the network must not read."""
    rows = np.full((count, PIECES + 2), NOTHING, np.int64)
    rows[:, WORD_COLUMN] = HIDDEN
    return rows
