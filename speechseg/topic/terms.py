"""From words to terms: the stems of content words, or pairs of characters in scripts without spaces."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import Stemmer

from speechseg.language import setting, stop_words
from speechseg.topic.arrays import Flags, Indices, ranges

# Thai, Lao, Burmese, Khmer, kana and Han.
_UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"  # noqa: E501
COMBINING_MARKS = "".join(chr(code) for code in range(0x300, 0x1800) if unicodedata.category(chr(code)).startswith("M"))
_LETTERS = rf"(?:[^\W{_UNSPACED}][{COMBINING_MARKS}]*)+"
_PIECE = re.compile(rf"[{_UNSPACED}][{COMBINING_MARKS}]*|{_LETTERS}(?:['’.\-&]{_LETTERS})*(?:-|\+\+|#)?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ANNOTATION = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\{[^{}]*\}|^%\w+|\w+://\S+")
_CLITIC = re.compile(r"(?:'(?:s|m|d|t|re|ve|ll))+$")
_ELISION = re.compile(r"^(?:[cdjlmnst]|\w*qu|un|d?all|[dn]ell|sull)['’](?=\w)", re.IGNORECASE)
# With no stop list, a word that makes up this share of a text long enough to tell is taken for a function word.
FUNCTION_WORD_SHARE, FUNCTION_WORD_COUNT = 0.01, 10


@dataclass(frozen=True, eq=False)
class Pieces:
    """A text cut into words without their punctuation, or into characters where the script has no spaces."""

    spellings: list[str]
    """The distinct pieces, as written."""
    forms: list[str]
    """The distinct pieces in lower case."""
    spelling: Indices
    form: Indices
    word: Indices
    """The input word that each piece is part of."""
    stem: Indices
    """Pieces with one stem share a number; -1 for stop words."""
    unspaced: Flags
    term: Indices
    """What each piece adds to the bag of words, numbered from 0 without holes; -1 for nothing."""
    stems: list[str]
    """The text of each number in `stem`."""


@lru_cache(maxsize=1 << 16)
def split_word(text: str, language: str) -> tuple[str, ...]:
    """
    >>> split_word('"Re-run/stop,', "en"), split_word("l'école", "fr"), split_word("雨停了。", "zh")
    (('Re-run', 'stop'), ('école',), ('雨', '停', '了'))
    """
    if text.isascii() and text.isalpha():
        return (text,)
    pieces = _PIECE.findall(_ANNOTATION.sub(" ", unicodedata.normalize("NFC", text)))
    if setting(language, "elides"):
        pieces = [_ELISION.sub("", piece) for piece in pieces]
    return tuple(pieces)


def fold(piece: str) -> str:
    return piece.replace("İ", "i").lower().replace("’", "'")


def cut_pieces(
    words: Sequence[str],
    sentence_of_word: Indices,
    language: str,
    stop_list: Sequence[str] | None = None,
    stemmer: str | None = None,
) -> Pieces:
    """Cut, fold, filter and stem, doing the string work once for each distinct word."""
    stops = stop_words(language) if stop_list is None else frozenset(map(fold, stop_list))
    distinct, word_kind = numbered(words)
    split = [split_word(word, language) for word in distinct]
    spellings, flat = numbered(list(chain.from_iterable(split)))
    sizes = np.fromiter(map(len, split), np.intp, len(split))
    spelling = flat[ranges((np.cumsum(sizes) - sizes)[word_kind], sizes[word_kind])]
    word = np.repeat(np.arange(len(words)), sizes[word_kind])
    forms, form_of_spelling = numbered([fold(piece) for piece in spellings])
    form = form_of_spelling[spelling]
    unspaced = np.array([not piece.isascii() and bool(_IS_UNSPACED(piece)) for piece in forms], bool)[form]
    stems, stem_of_form = stem_numbers(forms, language, stops, stemmer or language)
    stem = stem_of_form[form]
    if not stops and stop_list is None:
        frequent = np.bincount(form)[form] >= max(FUNCTION_WORD_SHARE * len(form), FUNCTION_WORD_COUNT)
        stem[frequent & ~unspaced] = -1
    keys = stem.copy()
    if unspaced.any():
        _drop_listed_runs(stem, unspaced, [forms[number] for number in form], stops)
        keys = _character_pairs(stem, unspaced, sentence_of_word[word])
    term = np.full(len(keys), -1)
    term[keys >= 0] = np.unique(keys[keys >= 0], return_inverse=True)[1]
    return Pieces(spellings, forms, spelling, form, word, stem, unspaced, term, stems)


def numbered(items: Sequence[str]) -> tuple[list[str], Indices]:
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.intp, len(items))


def stem_numbers(forms: list[str], language: str, stops: frozenset[str], stemmer: str) -> tuple[list[str], Indices]:
    bare = [_CLITIC.sub("", form) if "'" in form and language == "en" else form for form in forms]
    content = np.array(
        [_is_content(own, stops) and form not in stops for form, own in zip(forms, bare, strict=True)], bool
    )
    try:
        # A stemmer must not be shared between threads, and is cheap to make.
        stems = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(stemmer, stemmer), 0).stemWords(bare)
    except (KeyError, UnicodeError):
        stems = bare
    distinct, numbers = numbered(stems)
    return distinct, np.where(content, numbers, -1)


def _is_content(form: str, stops: frozenset[str]) -> bool:
    if form in stops or form.endswith("-"):  # A final hyphen marks a broken-off word.
        return False
    if not form.isalpha():
        return any(map(str.isalpha, form))
    return len(form) > 1 or bool(_IS_UNSPACED(form))


def _drop_listed_runs(stem: Indices, unspaced: Flags, text: list[str], stops: frozenset[str]) -> None:
    """Mark the stop words of two to four characters."""
    for first in np.flatnonzero(unspaced).tolist():
        for size in (4, 3, 2):
            if "".join(text[first : first + size]) in stops:
                stem[first : first + size] = -1
                break


def _character_pairs(stem: Indices, unspaced: Flags, sentence: Indices) -> Indices:
    """A key for each two content characters in a row, and for each that stands alone; other pieces keep their stem."""
    content = unspaced & (stem >= 0)
    joins = np.append(content[:-1] & content[1:] & (sentence[:-1] == sentence[1:]), False)
    keys = np.where(joins, (stem + 1) * (stem.max() + 1) + np.roll(stem, -1), stem)
    keys[np.roll(joins, 1) & ~joins] = -1
    return keys
