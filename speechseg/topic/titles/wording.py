"""A candidate, written out as a heading."""

from collections import Counter

from speechseg.language import setting
from speechseg.topic.titles.analysis import Analysis
from speechseg.topic.titles.candidates import Candidate, Part
from speechseg.topic.titles.inflection import gerund

DEFINITE = ("the", "this", "that", "our")
# A heading prefers "Lattice points" to "Lattice point", so a plural counts this many times.
PLURAL_VOTES = 3


def heading(analysis: Analysis, candidate: Candidate) -> str:
    """The phrase with the article, verb form and mark that a heading needs, but no opening capital."""
    if candidate.members:
        return setting(analysis.language, "conjunction", "{}, {}").format(
            *(phrase(analysis, noun) for noun in candidate.members)
        )
    parts = _usual_wording(analysis, candidate)
    if analysis.language != "en":
        return _written(analysis, parts)
    forms = analysis.forms
    if candidate.shape == "action":
        verb = parts[0]
        assert isinstance(verb, int)
        if analysis.pattern[2 * verb] == "V":
            before = " ".join(["", *forms[max(verb - 3, 0) : verb]])
            asks_how = before.endswith((" how to", " how do you", " how do we", " how can you", " how do i"))
            parts = (*(("how", "to", forms[verb]) if asks_how else (gerund(forms[verb]),)), *parts[1:])
    elif candidate.shape in ("noun", "linked") and _takes_the(analysis, candidate, parts):
        parts = ("the", *parts)
    return _written(analysis, parts) + "?" * (candidate.shape == "question")


def phrase(analysis: Analysis, candidate: Candidate) -> str:
    """The phrase as it is usually said."""
    return _written(analysis, _usual_wording(analysis, candidate))


def _usual_wording(analysis: Analysis, candidate: Candidate) -> tuple[Part, ...]:
    forms = analysis.forms
    said = [tuple(forms[part] if isinstance(part, int) else part for part in parts) for parts in candidate.wordings]
    votes = Counter(said)
    favours_plural = analysis.language == "en" and candidate.shape == "noun"
    best = max(
        votes, key=lambda words: votes[words] * (PLURAL_VOTES if favours_plural and _is_plural(words[-1]) else 1)
    )
    return candidate.wordings[said.index(best)]


def _is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def _takes_the(analysis: Analysis, candidate: Candidate, parts: tuple[Part, ...]) -> bool:
    words = [analysis.forms[part] if isinstance(part, int) else part for part in parts]
    starts = [start for start, _ in candidate.spans]
    definite = sum(start > 0 and analysis.forms[start - 1] in DEFINITE for start in starts)
    if candidate.shape == "linked":
        return 2 * definite > len(starts) and "and" not in words and ("of" in words or not _is_plural(words[0]))
    return not _is_plural(words[-1]) and 2 * definite > len(starts) and (len(parts) == 1 or definite > 1)


def _written(analysis: Analysis, parts: tuple[Part, ...]) -> str:
    return " ".join(analysis.spelling(part) if isinstance(part, int) else part for part in parts)
