"""English questions, and clauses such as "how bees navigate", that can stand alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from speechseg.language import word_list
from speechseg.topic.titles.analysis import Analysis

# A spoken question is read this far. Without its idle words it may still be short enough.
LONGEST = 12

_ASKING = {"what", "what's", "why", "how", "when", "where", "who", "who's", "which"}
_AUXILIARIES = {"should", "can", "does", "do", "is", "are", "will"}
_NEED_A_VERB = {"do", "does", "did", "can", "could", "should", "would", "will"}
_LEAD_INS = {"so", "and", "but", "like", "then", "is", "or", "now"}
# A question is whole before one of these: "How do you price a project | when the client is new?".
_SUBORDINATORS = {"when", "if", "because", "while", "before", "after", "during", "especially", "and", "or", "that"}

# These read tags alone.
_QUESTION = re.compile(r"(?:w[JNr]*[xZ]|x(?=[dJNMiy]))[^wo]*[NMVEGJu]")
# These read `Analysis.pattern`.
_NOUN = r"(?:d\+)?(?:[JNM]\+)*[NM]"
_CLAUSE = re.compile(
    rf"w (?:{_NOUN} (?:x E|x J|[VZ](?: u)?(?: (?:p )?{_NOUN})?)|t V(?: u)? (?:p )?(?:y\+)?{_NOUN})(?:\.| c)"
)
_INDIRECT = re.compile(rf"w {_NOUN} x(?=\.| c)")


def questions(analysis: Analysis, first: int, stop: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The shape and tokens of each question or clause among these tokens."""
    forms, pattern, pointers = analysis.forms, analysis.pattern, word_list("en", "pointing_words")
    for begin in range(first, stop):
        if forms[begin] not in _ASKING and forms[begin] not in _AUXILIARIES:
            continue
        found = []
        if pattern[2 * begin - 1] == "." or forms[begin - 1] in _LEAD_INS:
            found += [("question", tokens) for tokens in _direct(analysis, begin, stop)]
        subjectless = forms[begin] in ("when", "where") and pattern[2 * begin + 2 : 2 * begin + 3] == "t"
        if (subjectless or forms[begin] in ("how", "why")) and (match := _CLAUSE.match(pattern, 2 * begin, 2 * stop)):
            found.append(("clause", tuple(range(begin, match.end() // 2))))
        # "Explain what a sourdough is" asks "What is a sourdough?".
        match = _INDIRECT.match(pattern, 2 * begin, 2 * stop) if forms[begin] == "what" else None
        if match and forms[verb := match.end() // 2] in ("is", "are"):
            found.append(("question", (begin, verb, *range(begin + 1, verb))))
        yield from (phrase for phrase in found if pointers.isdisjoint(forms[index] for index in phrase[1]))


def _direct(analysis: Analysis, begin: int, stop: int) -> Iterator[tuple[int, ...]]:
    """The question that opens here, up to its mark and up to each earlier place at which it is whole."""
    forms, pattern, idle = analysis.forms, analysis.pattern, word_list("en", "idle_words")
    if not analysis.tokens.in_question[begin] and forms[begin] not in ("what", "why", "how"):
        return
    tokens: list[int] = []
    for index in range(begin, min(begin + LONGEST, stop)):
        tokens += [index] * (forms[index] not in idle)
        marked = pattern[2 * index + 1] == "."
        after_noun = pattern[2 * index : 2 * index + 2] in ("N ", "M ")
        if marked or (after_noun and forms[index + 1] in _SUBORDINATORS and forms[index - 1] != "between"):
            words = [forms[token] for token in tokens]
            tags = "".join("wx" if forms[token] in ("what's", "who's") else pattern[2 * token] for token in tokens)
            if _QUESTION.fullmatch(tags) and _is_complete(words, tags[-len(words) :]):
                yield tuple(tokens)
        if marked:
            return


def _is_complete(words: list[str], tags: str) -> bool:
    """Speakers break questions off ("What does a good day?"), and "which is" or "when bees are" opens a clause."""
    rest = next((tags[index + 1 :] for index, word in enumerate(words) if word in _NEED_A_VERB), "V")
    inverted = tags[1] in "xZ" or words[0] not in ("why", "when", "where", "who")
    return inverted and words[:2] != ["which", "is"] and "V" in rest
