"""The one spelling of a word that models see."""

import re
import unicodedata
from functools import lru_cache

_EDGES = re.compile(r"^[^\w<$€£%&#]+|[^\w>%\-\u0300-\u036f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e]+$")


@lru_cache(maxsize=1 << 17)
def token(text: str) -> str:
    """A word without case or surrounding punctuation, so that the marks being predicted never leak into a model.

    A final hyphen stays, since it marks a broken-off word.

    >>> [token(text) for text in ('"Ready?"', "don’t,", "U.S.", "wh-", "<unk>", "...")]
    ['ready', "don't", 'u.s', 'wh-', '<unk>', '...']
    """
    folded = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    return "_".join((_EDGES.sub("", folded) or folded).split()) or "_"
