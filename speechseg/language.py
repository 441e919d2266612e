"""Which language a transcript is treated as."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from speechseg.errors import UsageError
from speechseg.transcript import Word

UNDETERMINED = "und"
SAMPLE_WORDS = 200
# Scripts that all but name their language, by the first word of a letter's Unicode name.
_SCRIPTS = {"CJK": "zh", "HANGUL": "ko", "THAI": "th", "GREEK": "el", "HEBREW": "he"}


def base_code(name: str) -> str:
    """
    >>> base_code("pt_BR"), base_code("EN")
    ('pt', 'en')
    """
    return re.split("[-_]", name.strip().lower())[0]


def language_code(name: str) -> str:
    """The code for a language that the user names."""
    code = base_code(name)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise UsageError(f'the language is "{name}", but must be an ISO 639-1 code such as en or fr')
    return code


def language_by_script(words: Sequence[Word]) -> str | None:
    """What the script alone shows: None for Latin letters, which could be English, else a code or UNDETERMINED.

    >>> [language_by_script([Word(text)]) for text in ("café", "雨停了", "雨がやんだ", "дождь")]
    [None, 'zh', 'ja', 'und']
    """
    sample = "".join([word.text[:20] for word in words[:: len(words) // SAMPLE_WORDS + 1]])
    if sample.isascii():
        return None
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in sample if letter.isalpha())
    if 2 * scripts["LATIN"] >= scripts.total():
        return None
    if 10 * (scripts["HIRAGANA"] + scripts["KATAKANA"]) > scripts.total():
        return "ja"
    return _SCRIPTS.get(scripts.most_common(1)[0][0], UNDETERMINED)
