"""Scripts, and the words of those that are written without spaces."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby

# Large character classes are slow to compile, so these stay strings until some text needs them.
IDEOGRAPHS = (
    "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
"""Han characters and kana, as the inside of a character class."""
SOUTHEAST_ASIAN = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
"""Thai, Lao, Burmese and Khmer, in which a character is less than a syllable."""
_SOUTHEAST_ASIAN_SCRIPTS = ("THAI", "LAO", "MYANMAR", "KHMER")
# A letter that can start a syllable. It does not if a leading vowel or a stacking sign precedes it, or, in Burmese,
# if a sign after it takes its vowel away.
_SYLLABLE_START = (
    "(?<![\u0e40-\u0e44\u0ec0-\u0ec4\u1039\u17d2])"
    "[\u0e81-\u0eae\u0ec0-\u0ec4\u0edc-\u0edf\u1000-\u102a\u103f\u104c-\u104f\u1780-\u17b3]"
    "(?!\u1037?[\u1039\u103a]|[\u17cb\u17cd])"
)
# No line may start with these: small kana, the long-vowel mark and signs of repetition.
_NEVER_FIRST = "ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶーゝゞヽヾ々ｧｨｩｪｫｬｭｮｯｰﾞﾟๆໆៗ"


@lru_cache(maxsize=1 << 13)
def script_of(character: str) -> str:
    """The first word of the character's Unicode name, with KANA for both Japanese syllabaries.

    >>> [script_of(character) for character in "aя雨あー"]
    ['LATIN', 'CYRILLIC', 'CJK', 'KANA', 'KANA']
    """
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ").removeprefix("FULLWIDTH ").partition(" ")[0]
    return "KANA" if name.startswith(("HIRAGANA", "KATAKANA")) else "CJK" if name == "IDEOGRAPHIC" else name


def southeast_asian_words(run: str) -> list[str]:
    """Text without spaces, cut before each Thai, Lao, Burmese or Khmer word. Marks stay with the word before them.

    BudouX finds Thai words. The others need ICU's dictionaries, from the `icu` extra; without them the pieces are
    clusters of letters, so that a cut can still fall between any two words.

    >>> southeast_asian_words("(เราไปตลาด)")
    ['(เรา', 'ไป', 'ตลาด)']
    """
    if len(run) < 2:
        return [run]
    starts: set[int] = set()
    scripts = set(map(script_of, run))
    if "THAI" in scripts:
        starts.update(at for at in _offsets(_budoux("thai")(run)) if script_of(run[at]) == "THAI")
    if scripts.intersection(_SOUTHEAST_ASIAN_SCRIPTS[1:]):
        starts.update(at for at in _dictionary_starts(run) if script_of(run[at]) in _SOUTHEAST_ASIAN_SCRIPTS[1:])
    first_letter = next((at for at, character in enumerate(run) if character.isalnum()), len(run))
    cuts = [at for at in sorted(starts) if at > first_letter and run[at].isalpha() and run[at] not in _NEVER_FIRST]
    # An opening bracket or quote goes with the word after it.
    cuts = [at - (unicodedata.category(run[at - 1]) in ("Ps", "Pi")) for at in cuts]
    return [run[first:stop] for first, stop in zip([0, *cuts], [*cuts, len(run)], strict=True)]


def _dictionary_starts(run: str) -> list[int]:
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        return [found.start() for found in re.finditer(_SYLLABLE_START, run)]
    return _offsets(list(WordBreaker(run, "und")))


def inside_words(texts: Sequence[str], spaced: Sequence[bool]) -> list[bool]:
    """Whether the gap after each piece of text lies inside a Chinese or Japanese word, by jieba or BudouX.

    `spaced` says which pieces have a space after them. A Japanese word keeps its particles, as lines should.

    >>> inside_words(list("電車は十時に出ます"), [False] * 9)
    [True, True, False, True, True, False, True, True, False]
    """
    inside = [False] * len(texts)
    if all(spaced):
        return inside
    scripts = set(map(script_of, "".join(texts)))
    if not scripts & {"CJK", "KANA"}:
        return inside
    parse = _budoux("japanese") if "KANA" in scripts else _chinese_words
    run_of = [0, *accumulate(spaced)]
    for _, group in groupby(range(len(texts)), run_of.__getitem__):
        places = list(group)
        run = "".join(texts[place] for place in places)
        starts = set(_offsets(parse(run)))
        for place, at in zip(places[:-1], accumulate(len(texts[place]) for place in places), strict=False):
            after_mark = at > 0 and not run[at - 1].isalnum()
            following = run[at : at + 1]
            inside[place] = not after_mark and (at not in starts or following in _NEVER_FIRST)
    return inside


def _chinese_words(run: str) -> list[str]:
    # BudouX has Chinese models too, but 7% of their cuts fall inside a word of the GSD treebank, against jieba's 2%.
    import rjieba

    return rjieba.cut(run.encode("utf8", "replace").decode())


def _offsets(pieces: Sequence[str]) -> list[int]:
    return list(accumulate(map(len, pieces[:-1])))


@cache
def _budoux(name: str) -> Callable[[str], list[str]]:
    import budoux

    return getattr(budoux, f"load_default_{name}_parser")().parse
