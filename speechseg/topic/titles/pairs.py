"""Two subjects joined by "and". Where no one phrase covers a topic, two seldom both miss it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from speechseg.language import setting
from speechseg.topic.titles.analysis import Analysis
from speechseg.topic.titles.candidates import MOST_WORDS, Candidate

MEMBERS = 5
# The simpler phrase goes first, or "the goals of Kepler and exoplanets" would read as one phrase.
ORDER = ("noun", "linked", "action")
# The stemmer misses some relatives, such as "analysts" and "analytics", which begin with this many same letters.
ROOT_LETTERS = 4


def pairs(ranked: Sequence[Candidate], analysis: Analysis) -> Iterator[Candidate]:
    """Each two of the best few candidates that share no word and are short enough together, if we know an "and"."""
    conjunction = setting(analysis.language, "conjunction", "").strip("{} ")
    roots: dict[Candidate, set[str]] = {}
    for candidate in ranked if conjunction else ():
        said = [part for part in candidate.wordings[0] if isinstance(part, int)]
        # Rules take some verbs and adverbs for nouns, but seldom one that is said again.
        sure = analysis.language == "en" or len(candidate.spans) > 1
        if sure and candidate.shape in ORDER and all(analysis.forms[index] != conjunction for index in said):
            roots[candidate] = {analysis.forms[index][:ROOT_LETTERS] for index in said if analysis.stems[index] >= 0}
        if len(roots) == MEMBERS:
            break
    for left, right in combinations(sorted(roots, key=lambda own: (ORDER.index(own.shape), own.spans[0])), 2):
        apart = set(left.stems).isdisjoint(right.stems) and roots[left].isdisjoint(roots[right])
        if apart and len(left.wordings[0]) + len(right.wordings[0]) < MOST_WORDS - 1:
            yield Candidate("pair", left.stems + right.stems, members=(left, right))
