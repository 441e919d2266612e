"""What a document shows about its own spelling, with no labels: its use of capitals, and its abbreviations."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from speechseg.prose.lexicon import Lexicon
from speechseg.prose.shape import Shape

# Recognisers that write capitals start nearly every sentence with one; careless writers still pass this share.
CASED_SHARE = 0.3
LONGEST_ABBREVIATION = 7
# The log-odds that a word must reach to count as an abbreviation.
ABBREVIATION_EVIDENCE = 4.0


class Usage:
    """Statistics of one document, each gathered when first needed."""

    def __init__(self, shapes: Sequence[Shape], lexicon: Lexicon) -> None:
        self.shapes, self.lexicon = shapes, lexicon

    @cached_property
    def starts(self) -> tuple[int, int]:
        """How many of the words at the start or after an end mark have a capital, and how many are lower case."""
        firsts = [*self.shapes[:1], *(after for word, after in pairwise(self.shapes) if word.mark)]
        return sum(word.capital for word in firsts), sum(word.lower for word in firsts)

    @cached_property
    def cased(self) -> bool:
        """Whether capitals say anything about sentence starts. They do not in a transcript that is all one case."""
        capital, lower = self.starts
        return capital > CASED_SHARE * (capital + lower) and any(word.core != word.core.upper() for word in self.shapes)

    def opens_sentence(self, word: Shape) -> bool:
        """Whether a word's capital is due to its place: it is a function word, or mostly lower case elsewhere."""
        if not word.capital or (len(word.core) == 1 and word.mark == "."):
            return False
        return word.key in self.lexicon.openers or self._lower_case_lead[word.key] > 0

    @cached_property
    def _lower_case_lead(self) -> Counter[str]:
        """Lower-case uses less capitalised ones, inside sentences: the sign of flc(w) - 1/2 in §1.5.2."""
        lead: Counter[str] = Counter()
        for word, count in Counter(after for before, after in pairwise(self.shapes) if not before.tail).items():
            lead[word.key] += count * (word.lower - word.capital)
        return lead

    @cached_property
    def abbreviations(self) -> frozenset[str]:
        """Short words that cling to their full stop, after Kiss and Strunk (2006).

        The log-odds that a word is an abbreviation add up over its uses. A full stop adds log(1 / p), where p is the
        share of all words that have one, scaled down for longer words. A use without one takes away log(1 / 0.02).
        What follows the stop counts too: a comma or a word in lower case speaks for an abbreviation, as far as this
        writer otherwise starts sentences with capitals, and a word that opens sentences speaks against.
        """
        if not self.cased:
            return frozenset()
        capital, lower = self.starts
        for_lower = math.log((capital + lower + 2) / (lower + 1))
        for_stop = -math.log((sum(word.tail[:1] == "." for word in self.shapes) + 1) / (len(self.shapes) + 20))
        evidence: dict[str, float] = {}
        stops: Counter[str] = Counter()
        for word, after in pairwise(self.shapes):
            if len(word.core) > LONGEST_ABBREVIATION or not word.core.isalpha() or word.mark == "…":
                continue
            if word.tail[:1] != ".":
                change = math.log(0.02)
            elif self.opens_sentence(after):
                change = -1.0
            else:
                stops[word.key] += 1
                change = for_stop * min(1, 2.5 / len(word.core))
                change += 3.0 if not word.mark else for_lower if after.lower else 0.0
            evidence[word.key] = evidence.get(word.key, 0.0) + change
        return frozenset(key for key, count in stops.items() if count > 1 and evidence[key] > ABBREVIATION_EVIDENCE)
