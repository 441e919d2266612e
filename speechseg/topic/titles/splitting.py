"""Tokens for languages in which a written word holds several: l'école, 벡터의, 線形変換は, 线性变换."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain, pairwise

from speechseg.language import setting, stop_words, word_list
from speechseg.language.scripts import SOUTHEAST_ASIAN, southeast_asian_words
from speechseg.topic.terms import fold
from speechseg.topic.titles.tokens import split_word

# Opens a token that was cut from the end of a noun.
SUFFIX = "+"
SHORTEST_STEM = 3
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"


def splitter(language: str, sentences: Sequence[str]) -> Callable[[str], tuple[str, ...]]:
    """A function from a word, as spaces delimit it, to its tokens."""
    cut: Callable[[str], list[str]]
    if language == "zh":
        cut = _chinese
    elif language == "ja":
        particles = "|".join(sorted(word_list(language, "particles"), key=len, reverse=True))
        cut = re.compile(f"[{_HAN}ァ-ヺー]+|(?<![ぁ-ゖ])(?:{particles})|[ぁ-ゖ]+|[^{_HAN}ぁ-ヺー]+").findall
    elif language == "th":
        cut = _Thai(sentences)
    elif word_list(language, "particles"):
        cut = partial(_without_particle, word_list(language, "particles"))
    elif setting(language, "noun_suffixes"):
        cut = _Suffixes(language, sentences)
    elif setting(language, "elides"):
        cut = re.compile(r"^\w{1,6}['’](?=\w)|.+").findall
    else:
        cut = partial(_southeast_asian, re.compile(f"[{SOUTHEAST_ASIAN}]"))
    return lambda word: tuple(piece for token in split_word(word) for piece in (cut(token) if token else [token]))


def _without_particle(particles: frozenset[str], word: str) -> list[str]:
    cut = next((cut for cut in range(max(len(word) - 4, 1), len(word)) if word[cut:] in particles), 0)
    return [word[:cut], word[cut:]] if cut else [word]


class _Suffixes:
    """Cuts a noun's case and number from it, in a language that adds them without changing the noun."""

    def __init__(self, language: str, sentences: Sequence[str]) -> None:
        self.sure = re.compile(setting(language, "noun_suffixes")).fullmatch
        self.doubtful = re.compile(setting(language, "doubtful_suffixes", "(?!)")).fullmatch
        self.said = set(re.findall(r"\w+", fold(" ".join(sentences))))

    def __call__(self, word: str) -> list[str]:
        stem, mark, suffix = word.replace("’", "'").partition("'")
        if mark:
            return [stem, SUFFIX + suffix]
        form, cuts = fold(word), range(SHORTEST_STEM, len(word))
        # An ending that is often part of a word comes off only if the rest is also said alone.
        likely = [at for at in cuts if form[:at] in self.said and (self.doubtful(form[at:]) or self.sure(form[at:]))]
        cut = min(likely or [at for at in cuts if self.sure(form[at:])], default=0)
        return [word[:cut], SUFFIX + word[cut:]] if cut else [word]


class _Thai:
    """BudouX cuts inside words that it does not know, so pieces that the recording has only together are rejoined."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self.prefixes, self.stops = word_list("th", "noun_prefixes"), stop_words("th")
        runs = {token for token in chain.from_iterable(map(split_word, " ".join(sentences).split())) if token}
        self.pieces = {run: southeast_asian_words(run) for run in runs}
        self.alone = Counter(chain.from_iterable(self.pieces.values()))
        self.together = Counter(chain.from_iterable(map(pairwise, self.pieces.values())))

    def __call__(self, run: str) -> list[str]:
        pieces = self.pieces.get(run) or [run]
        words = pieces[:1]
        for before, piece in pairwise(pieces):
            # Only the rarer piece need be bound: the other may be a word too, as in เจ้าหน้า|ที่.
            rarer = min(before, piece, key=self.alone.__getitem__)
            bound = rarer not in self.stops and self.together[before, piece] == self.alone[rarer] > 1
            if bound or (words[-1] in self.prefixes and piece not in self.stops):
                words[-1] += piece
            else:
                words.append(piece)
        return words


def _southeast_asian(letters: re.Pattern[str], word: str) -> list[str]:
    return southeast_asian_words(word) if letters.search(word) else [word]


def _chinese(text: str) -> list[str]:
    import rjieba

    return rjieba.cut(text)


@lru_cache(maxsize=1 << 14)
def chinese_class(word: str) -> str:
    """N for a noun, V for a verb, else o. A word that jieba does not know is most often a name.

    >>> [chinese_class(word) for word in ("望远镜", "观察", "我们")]
    ['N', 'V', 'o']
    """
    import rjieba

    tag = rjieba.tag(word)[-1][1]
    return "N" if tag[0] in "nxj" or tag in ("vn", "an", "b", "l", "eng") else "V" if tag == "v" else "o"
