"""Tokens for languages in which a written word holds several: l'école, 벡터의, 線形変換は, 线性变换."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial

from speechseg.language import setting, word_list
from speechseg.language.scripts import SOUTHEAST_ASIAN, southeast_asian_words
from speechseg.topic.titles.tokens import split_word

_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"


def splitter(language: str) -> Callable[[str], tuple[str, ...]]:
    """A function from a word, as spaces delimit it, to its tokens."""
    cut: Callable[[str], list[str]]
    if language == "zh":
        cut = _chinese
    elif language == "ja":
        particles = "|".join(sorted(word_list(language, "particles"), key=len, reverse=True))
        cut = re.compile(f"[{_HAN}ァ-ヺー]+|(?<![ぁ-ゖ])(?:{particles})|[ぁ-ゖ]+|[^{_HAN}ぁ-ヺー]+").findall
    elif word_list(language, "particles"):
        cut = partial(_without_particle, word_list(language, "particles"))
    elif setting(language, "elides"):
        cut = re.compile(r"^\w{1,6}['’](?=\w)|.+").findall
    else:
        cut = partial(_southeast_asian, re.compile(f"[{SOUTHEAST_ASIAN}]"))
    return lambda word: tuple(piece for token in split_word(word) for piece in (cut(token) if token else [token]))


def _without_particle(particles: frozenset[str], word: str) -> list[str]:
    cut = next((cut for cut in range(max(len(word) - 4, 1), len(word)) if word[cut:] in particles), 0)
    return [word[:cut], word[cut:]] if cut else [word]


def _southeast_asian(letters: re.Pattern[str], word: str) -> list[str]:
    return southeast_asian_words(word) if letters.search(word) else [word]


def _chinese(text: str) -> list[str]:
    import rjieba

    return rjieba.cut(text)


@lru_cache(maxsize=1 << 14)
def chinese_class(word: str) -> str:
    """N for a noun, V for a verb or adjective, else o. A word that jieba does not know is most often a name.

    >>> [chinese_class(word) for word in ("望远镜", "观察", "我们")]
    ['N', 'V', 'o']
    """
    import rjieba

    tag = rjieba.tag(word)[-1][1]
    return "N" if tag[0] in "nxj" or tag in ("vn", "an", "eng") else "V" if tag in ("v", "a", "b", "l") else "o"
