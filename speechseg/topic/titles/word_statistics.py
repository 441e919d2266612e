"""What titles need to know about English words: how general each is, and whether it can end or begin a noun phrase."""

import re
from functools import cache
from importlib.resources import files

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices

UNKNOWN = (1.0, 0.8, 0.8)
BY_ENDING = {"ly": (1.0, 0.05, 0.05), "ed": (1.0, 0.1, 0.5), "ing": (1.0, 0.5, 0.5), "'s": (1.0, 0.1, 0.5)}

# Numbers and days are rare words that behave like nouns, and say nothing of the subject.
_COUNTING = re.compile(
    r"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ie)|(?:thir|four|fif|six|seven|eigh|nine)teen|eleven|twel[vf]e?"
    r"|hundred|thousand|[mb]illion|four|fif|six|seven|eigh|nin|ten|\d+)(?:th|st|nd|rd)?s?(?:-\w+)?|\w+day|tomorrow|tonight"
).fullmatch

_BEFORE_VERB = {
    "i",
    "you",
    "we",
    "they",
    "he",
    "she",
    "will",
    "would",
    "can",
    "could",
    "should",
    "must",
    "don't",
    "let's",
}
_AFTER_VERB = {"the", "a", "an", "my", "your", "our", "their", "them", "me", "us", "him"}


@cache
def _english() -> dict[str, str]:
    lines = files("speechseg.topic.titles").joinpath("word_statistics.tsv").read_text("utf8").splitlines()
    return {word: digits for word, _, digits in (line.partition("\t") for line in lines[1:])}


def word_qualities(forms: list[str], language: str) -> Floats:
    """For each form, from 0 to 1: its rarity, its fitness as the head of a phrase, and its fitness before the head."""
    if language != "en":
        # Everywhere, the commonest words are the shortest.
        return np.array([(min(len(form), 7) / 7, 1.0, 1.0) for form in forms]).reshape(-1, 3)
    return np.array([_qualities(form) for form in forms]).reshape(-1, 3)


def used_as_verb(forms: list[str], text: Indices, joined: Flags) -> Flags:
    """Whether each word of an English text follows a subject or comes before an object.

    `joined` tells whether each word but the last is in one sentence with the next.
    """
    subject, article = (
        np.array([form in words for form in forms], bool)[text] for words in (_BEFORE_VERB, _AFTER_VERB)
    )
    verb = np.zeros(len(text), bool)
    verb[1:] = subject[:-1] & joined
    verb[:-1] |= article[1:] & joined
    return verb


def _qualities(form: str) -> tuple[float, ...]:
    if _COUNTING(form):
        return 0.05, 0.1, 0.1
    known = _english().get(form)
    if known is not None:
        return _parsed(known)
    return BY_ENDING.get(form[-2:]) or BY_ENDING.get(form[-3:]) or (0.7 if len(form) < 3 else 1.0, *UNKNOWN[1:])


@cache
def _parsed(tenths: str) -> tuple[float, ...]:
    return tuple(max(int(number), 0.3) / 10 for number in tenths.split("\t"))
