"""One word's capitals and marks, by the habits of its script and language."""

import re
import unicodedata
from functools import lru_cache

from speechseg.prose.shape import END_MARKS, shape
from speechseg.sentence.decode.marks import COMMAS

# The full stop, question mark and comma, by the first word of the Unicode name of a word's last letter.
_LATIN = (".", "?", ",")
_SCRIPTS = {
    "CJK": ("。", "？", "，"),
    "HIRAGANA": ("。", "？", "、"),
    "KATAKANA": ("。", "？", "、"),
    "KATAKANA-HIRAGANA": ("。", "？", "、"),
    "ARABIC": (".", "؟", "،"),
    "DEVANAGARI": ("।", "?", ","),
    "BENGALI": ("।", "?", ","),
    "GURMUKHI": ("।", "?", ","),
    "GREEK": (".", ";", ","),
    "ARMENIAN": ("։", "։", ","),
    "ETHIOPIC": ("።", "?", "፣"),
    "MYANMAR": ("။", "။", "၊"),
    "KHMER": ("។", "?", ""),
    "THAI": ("", "", ""),
    "LAO": ("", "", ""),
}
_LANGUAGES = {"zh": _SCRIPTS["CJK"], "ja": _SCRIPTS["HIRAGANA"], "ur": ("۔", "؟", "،"), "mr": _LATIN}
_ADDRESS = re.compile(r"@|://|^www\.")
_NO_END_MARKS = str.maketrans("", "", END_MARKS)


def _marks_of(form: str, language: str | None) -> tuple[str, str, str]:
    if language in _LANGUAGES:
        return _LANGUAGES[language]
    if form.isascii():
        return _LATIN
    return _SCRIPTS.get(unicodedata.name(shape(form).core[-1:] or "x", "").partition(" ")[0], _LATIN)


@lru_cache(maxsize=1 << 15)
def with_end_mark(form: str, question: bool, language: str | None) -> str:
    """The word as it ends a sentence. Its own end mark stays; a comma gives way.

    >>> [with_end_mark(form, True, None) for form in ("so", "so,", "so!", "a.m.", "吧")]
    ['so?', 'so?', 'so!', 'a.m.?', '吧？']
    """
    mark = _marks_of(form, language)[question]
    own = shape(form).mark
    if form.endswith(mark) or (own and not (question and own == ".")):
        return form
    return without_comma(form) + mark


def without_end_mark(form: str) -> str:
    """
    >>> [without_end_mark(form) for form in ('"done."', "U.S.", "U.S.?", "...")]
    ['"done"', 'U.S.', 'U.S.', '...']
    """
    head, core, tail, _ = shape(form)
    if not core:
        return form
    own_stop = "." if tail.startswith(".") and re.fullmatch(r"(\w\w?\.)+[^\W\d]", core) else ""
    return head + core + own_stop + tail.translate(_NO_END_MARKS).rstrip()


def with_comma(form: str, language: str | None) -> str:
    """A word that already has a mark after it gets no other."""
    return form if shape(form).tail.strip("%'’>_") else form + _marks_of(form, language)[2]


def without_comma(form: str) -> str:
    return form.rstrip(COMMAS + " \u00a0") or form


@lru_cache(maxsize=1 << 15)
def capitalised(form: str, language: str | None) -> str:
    """The word as it starts a sentence. Names such as "iPhone", addresses and tags such as "<unk>" stay as they are.

    >>> [capitalised(*pair) for pair in (('"so', "en"), ("iPhone", "en"), ("işte", "tr"), ("ijs", "nl"))]
    ['"So', 'iPhone', 'İşte', 'IJs']
    """
    head, core, tail, _ = shape(form)
    if not core.islower() or head.endswith(("<", "#", "@")) or _ADDRESS.search(core):
        return form
    if language in ("tr", "az") and core[0] == "i":
        return f"{head}İ{core[1:]}{tail}"
    if language == "nl" and core.startswith("ij"):
        return f"{head}IJ{core[2:]}{tail}"
    return head + core[0].title() + core[1:] + tail


def respelt(form: str, spelling: str) -> str:
    """A lower-case word with the capitals of `spelling`, and its own punctuation.

    >>> respelt("(i’ve,", "I've")
    '(I’ve,'
    """
    first = form.replace("’", "'").find(spelling.lower())
    if first < 0 or not form.islower():
        return form
    stop = first + len(spelling)
    letters = (new if new.isupper() else old for old, new in zip(form[first:stop], spelling, strict=False))
    return form[:first] + "".join(letters) + form[stop:]
