"""Punctuation: the marks that are recognised in any text, and those that each language and script writes."""

from typing import NamedTuple

from speechseg.language.lists import setting
from speechseg.language.scripts import script_of

QUESTION_MARKS = "?？؟‽⁇⁈⁉፧\u037e"
EXCLAMATION_MARKS = "!！‼"
PLAIN_STOPS = "。｡．۔।॥።։။។"
"""Full stops that, unlike ".", never mark an abbreviation."""
END_MARKS = ".…" + QUESTION_MARKS + EXCLAMATION_MARKS + PLAIN_STOPS
COMMAS = ",;:，；：、،؛၊፣"
"""Marks that divide a sentence and do not end it."""
CLOSERS = "\"'”’“‘»«›‹)]}）】》〉」』"
DANDA_SCRIPTS = frozenset({"DEVANAGARI", "BENGALI", "GURMUKHI", "ORIYA"})


class MarkSet(NamedTuple):
    stop: str
    question: str
    comma: str


_LATIN = MarkSet(".", "?", ",")
_BY_SCRIPT = {
    "CJK": MarkSet("。", "？", "，"),
    "KANA": MarkSet("。", "？", "、"),
    "ARABIC": MarkSet(".", "؟", "،"),
    "GREEK": MarkSet(".", ";", ","),
    "ARMENIAN": MarkSet("։", "։", ","),
    "ETHIOPIC": MarkSet("።", "?", "፣"),
    "MYANMAR": MarkSet("။", "။", "၊"),
    "KHMER": MarkSet("។", "?", ""),
    "THAI": MarkSet("", "", ""),
    "LAO": MarkSet("", "", ""),
    **dict.fromkeys(DANDA_SCRIPTS, MarkSet("।", "?", ",")),
}


def marks_for(word: str, language: str | None) -> MarkSet:
    """The marks to write after a word: the language's own, else those of the script of its last letter.

    >>> marks_for("AI", "zh").stop, marks_for("雨", None).stop, marks_for("π", "en").question
    ('。', '。', '?')
    """
    if language is not None and (own := setting(language, "marks")):
        return MarkSet(*own)
    script = script_of(next((letter for letter in reversed(word) if letter.isalpha()), "x"))
    # A lone Greek letter in another language's text is a symbol.
    return _LATIN if script == "GREEK" and len(word) < 3 else _BY_SCRIPT.get(script, _LATIN)
