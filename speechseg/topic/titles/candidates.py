"""The well-formed phrases of a topic, found by patterns over parts of speech."""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from speechseg.language import word_list
from speechseg.topic.arrays import Flags
from speechseg.topic.titles.analysis import Analysis
from speechseg.topic.titles.inflection import gerund, indefinite_article
from speechseg.topic.titles.tokens import repeats_pair

SHAPES = ("noun", "linked", "action", "question", "clause", "pair")
MOST_WORDS, MOST_NOUN_WORDS = 8, 4
PAIRED_NOUNS, MOST_PAIR_WORDS = 5, 6

# A token, by its index, or a word of our own.
Part = int | str

# These read `Analysis.pattern`. A noun phrase runs to its last noun, or to a number after a name.
_NOUN = re.compile(r"(?:[JNMS]\+)*(?:M[+ ]9(?=[ .])|[NM]).")
_QUESTION = re.compile(r"(?:w[+ ](?:[JNr][+ ])*[xZ] |(?<=\.)x (?=[dJNM]))(?:[^wo][+ ])*[NMVEGJu]\.")
# The main clause of a question that goes on: "How do you price a project | when the client is new?".
_MAIN_QUESTION = re.compile(
    r"w[+ ](?:[JN][+ ])*x (?:i |(?:d\+)?(?:[JNM]\+)*[NM] )V (?:[up] )?"
    r"(?:[dy]\+)?(?:[JNM]\+)*[NM](?: [Pp] (?:d\+)?(?:[JNM]\+)*[NM])? "
)
_CLAUSE = re.compile(
    r"w (?:d\+)?(?:[JNM]\+)*[NM] (?:x E|x J|[VZ](?: u)?(?: (?:p )?(?:d\+)?(?:[JNM]\+)*[NM])?)(?:\.| c)"
)


@dataclass(eq=False)
class Candidate:
    """A phrase, with every wording and place in which the topic has it."""

    shape: str
    stems: tuple[int, ...]
    wordings: list[tuple[Part, ...]] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    members: tuple[Candidate, ...] = ()
    """The two nouns of a pair."""


@dataclass(frozen=True)
class _Noun:
    """A noun phrase, whose determiner and vague adjectives lie from `opens` up to `first`."""

    opens: int
    first: int
    stop: int


class Finder:
    """Finds the candidates of a recording's topics."""

    def __init__(self, analysis: Analysis) -> None:
        self.pattern, self.forms, self.stems = analysis.pattern + "o.o.", [*analysis.forms, "", ""], analysis.stems
        self.in_question, language = analysis.tokens.in_question, analysis.language
        self.english = language == "en"
        self.linkers, self.articles = word_list(language, "linkers"), word_list(language, "articles")
        self.needs_more = word_list(language, "genitives")
        self.verb_linkers = self.linkers | word_list(language, "verb_linkers")
        self.repeated = repeats_pair(analysis.stem)
        self.framing = word_list(language, "framing_nouns")
        self.bare = _usually_bare(analysis)
        self.pointers = word_list(language, "pointing_words")

    def __call__(self, first: int, stop: int, wanted: set[int]) -> list[Candidate]:
        """The candidates among these tokens that have one of the `wanted` stems."""
        found: dict[tuple, Candidate] = {}
        # The end of a longer noun phrase counts as a mention of a phrase only if that is also said alone.
        for shape, parts in sorted(self._phrases(first, stop), key=lambda phrase: phrase[0] == "end"):
            said = [part for part in parts if isinstance(part, int)]
            stems = tuple([stem for index in said if (stem := self.stems[index]) >= 0])
            if len(parts) > MOST_WORDS or wanted.isdisjoint(stems) or len(set(stems)) < len(stems):
                continue
            key = ("noun" if shape == "end" else shape, stems)
            if key not in found and shape != "end":
                found[key] = Candidate(shape, stems)
            if key in found:
                found[key].wordings.append(parts)
                insort(found[key].spans, (said[0], said[-1] + 1))
        # Where "commit messages" is also a noun phrase, the tagger has mistaken its first word for a verb.
        return [candidate for candidate in found.values() if not self._is_mistagged(candidate, found)]

    def _is_mistagged(self, candidate: Candidate, found: dict[tuple, Candidate]) -> bool:
        bare = all(stop - start == len(candidate.stems) for start, stop in candidate.spans)
        based = self.pattern[2 * candidate.spans[0][0]] == "V"
        return candidate.shape == "action" and bare and based and ("noun", candidate.stems) in found

    def _phrases(self, first: int, stop: int) -> Iterator[tuple[str, tuple[Part, ...]]]:
        nouns = [noun for match in _NOUN.finditer(self.pattern, 2 * first, 2 * stop) if (noun := self._noun(match))]
        opening_at = {noun.opens: noun for noun in nouns}
        for noun in nouns:
            whole = self._is_whole(noun)
            core = tuple(range(noun.first, noun.stop))
            linked = self._linked(noun, opening_at)
            if whole:
                yield "noun", core
                for cut in range(1, len(core) if self.english else 0):
                    yield "noun" if self._can_cut(core[cut]) else "end", core[cut:]
            if (
                linked
                and self._can_open_link(noun)
                and self.pattern[2 * noun.stop] != "p"
                and self.forms[noun.stop] in self.linkers
            ):
                yield "linked", (*core, *linked)
            if self.english and (verb := self._verb(noun, first)) and (rest := self._with_article(noun)):
                if whole and self.pattern[2 * noun.stop - 1 : 2 * noun.stop + 1] not in _VERB_GOES_ON:
                    yield "action", (*verb, *rest)
                if linked:
                    yield "action", (*verb, *rest, *linked)
        if self.english:
            yield from self._clauses(first, stop)

    def _noun(self, match: re.Match[str]) -> _Noun | None:
        opens, stop = match.start() // 2, match.end() // 2
        head = stop - 1 - (self.pattern[2 * stop - 2] == "9")
        first = head + 1
        while first > opens and self.stems[first - 1] >= 0:
            first -= 1
        # A word in -ing with an object is a verb: "the fighting | this case".
        if (
            self.english
            and self.forms[head].endswith("ing")
            and self.pattern[2 * stop - 1 : 2 * stop + 1] in _OBJECT_BEGINS
        ):
            return None
        # "The word | proof" quotes a word; a compound such as "word order" is said more than once.
        if (
            first < head
            and self.forms[first] in self.framing
            and self.forms[first - 1] == "the"
            and not self.repeated[first + 1]
        ):
            return None
        if first > head or stop - first > MOST_NOUN_WORDS:
            return None
        return _Noun(opens - (self.pattern[2 * opens - 2 : 2 * opens] in ("d+", "y+", "d ", "y ")), first, stop)

    def _is_whole(self, noun: _Noun) -> bool:
        """ "The importance" says nothing without its "of"."""
        link = self.pattern[2 * noun.stop - 1]
        return link == "." or (link == " " and self.forms[noun.stop] not in self.needs_more)

    def _can_open_link(self, noun: _Noun) -> bool:
        """ "The notion of" adds nothing, and two names that were compared are not partners."""
        if noun.stop - noun.first == 1 and self.forms[noun.first] in self.framing:
            return False
        # A bare word between "is" or an adverb and "of" is an adjective: "is typical | of cats".
        bare = noun.stop - noun.opens == 1 and self.forms[noun.stop] in self.needs_more
        if self.english and bare and self.pattern[2 * noun.opens - 2 : 2 * noun.opens] in ("x ", "r "):
            return False
        return not (self.forms[noun.opens - 1] == "between" and self.pattern[2 * noun.stop - 2] == "M")

    def _can_cut(self, index: int) -> bool:
        """Whether a phrase may start at this token: "beautiful | proof", but not "open | source"."""
        before = self.pattern[2 * index - 2]
        return before == "S" or (before == "J" and not self.repeated[index])

    def _with_article(self, noun: _Noun) -> tuple[Part, ...]:
        """The noun as it may stand inside a title; () if it points to something outside it or has lost a word."""
        core = tuple(range(noun.first, noun.stop))
        # Without its modifier, "on Friday night" or "the other cheek" is no longer what was said.
        dropped = range(noun.opens, noun.first)
        if self.english and any(self.pattern[2 * index] in "NMS" or self.forms[index] == "other" for index in dropped):
            return ()
        if self.pattern[2 * noun.opens] not in "dy":
            return core
        article = self.forms[noun.opens]
        if self.english and article not in ("a", "an") and self.bare[noun.stop - 1]:
            return core
        if self.english and article in ("a", "an") and noun.first > noun.opens + 1:
            return (indefinite_article(self.forms[noun.first]), *core)
        if article in self.articles:
            return (noun.opens, *core)
        return ("the", *core) if self.english and article in ("this", "that", "these", "those", "our", "my") else ()

    def _linked(self, noun: _Noun, opening_at: dict[int, _Noun], goes_on: bool = True) -> tuple[Part, ...]:
        """The preposition or conjunction after a noun, and the noun that it leads to."""
        link, second = noun.stop, opening_at.get(noun.stop + 1)
        if not second or "." in self.pattern[2 * link - 1 : 2 * link + 2] or self.forms[link] not in self.verb_linkers:
            return ()
        if not (rest := self._with_article(second)):
            return ()
        # "The pros and cons | of remote work", "the difference between tea | and coffee".
        if not self._is_whole(second) or self.forms[link] == "between":
            more = self._linked(second, opening_at, goes_on=False) if goes_on else ()
            plural = self.forms[link] == "between" and self.forms[second.stop - 1].endswith("s")
            plural = plural and self.forms[second.stop] != "and"
            return (link, *rest, *more) if more or (plural and self._is_whole(second)) else ()
        if self.pattern[2 * link] == "c" and self.pattern[2 * second.opens] in "dy":
            return ()
        # After "and", a noun with a verb behind it is the subject of a new clause.
        if self.pattern[2 * link] == "c" and self.pattern[2 * second.stop - 1 : 2 * second.stop + 1] in _CLAUSE_BEGINS:
            return ()
        return (link, *rest)

    def _verb(self, noun: _Noun, first: int) -> tuple[Part, ...]:
        """The verb that governs a noun, as a gerund, with its particle or preposition."""
        verb = noun.opens - 1 - (self.pattern[2 * noun.opens - 2] in "up")
        if verb < first or self.pattern[2 * verb] not in "VG" or "." in self.pattern[2 * verb : 2 * noun.opens]:
            return ()
        word = self.forms[verb] if self.pattern[2 * verb] == "G" else gerund(self.forms[verb])
        between = tuple(range(verb + 1, noun.opens))
        if not word.endswith("ing") or word in word_list("en", "vague_verbs"):
            return ()
        if between and self.pattern[2 * verb + 2] == "p" and self.forms[verb + 1] not in self.verb_linkers:
            return ()
        if between and word in ("starting", "beginning"):
            return ()
        return (verb, *between) if self.stems[verb] >= 0 or (word in ("using", "making") and not between) else ()

    def _clauses(self, first: int, stop: int) -> Iterator[tuple[str, tuple[Part, ...]]]:
        for shape, expression in (("question", _QUESTION), ("question", _MAIN_QUESTION), ("clause", _CLAUSE)):
            for match in expression.finditer(self.pattern, 2 * first, 2 * stop):
                begin, end = match.start() // 2, match.end() // 2
                words = self.forms[begin:end]
                if not self.pointers.isdisjoint(words) or words[0] not in _OPENERS[shape]:
                    continue
                if shape == "question" and not _is_complete_question(words, match[0][::2]):
                    continue
                if expression is _MAIN_QUESTION and self.forms[end] not in _SUBORDINATORS:
                    continue
                if shape == "clause" or (self.in_question[begin] and self._opens_clause(begin)):
                    yield shape, tuple(range(begin, end))

    def _opens_clause(self, index: int) -> bool:
        return self.pattern[2 * index - 1] == "." or self.forms[index - 1] in ("so", "and", "but", "like", "then")


def _is_complete_question(words: list[str], tags: str) -> bool:
    """Speakers break questions off ("What does a good day?"), and "which is" opens a relative clause."""
    rest = next((tags[index + 1 :] for index, word in enumerate(words) if word in _NEED_A_VERB), "V")
    return words[:2] != ["which", "is"] and "V" in rest


def _usually_bare(analysis: Analysis) -> Flags:
    """Whether each token is a noun that the recording mostly has with no determiner, such as "safety"."""
    index, form = np.arange(len(analysis.stem)), analysis.tokens.form
    opens = np.maximum.accumulate(np.where(analysis.continues, 0, index))
    heads = analysis.tagged("N") & ~np.roll(analysis.continues, -1)
    bare = np.bincount(form, heads & ~analysis.tagged("dy")[opens])
    return (bare > 2 * (np.bincount(form, heads) - bare))[form]


def pairs(nouns: list[Candidate], analysis: Analysis) -> Iterator[Candidate]:
    """Two of the first few nouns that belong together, in the order in which they were first said."""
    forms = analysis.forms
    for left, right in combinations(sorted(nouns[:PAIRED_NOUNS], key=lambda noun: noun.spans[0]), 2):
        # The stemmer misses some relatives: "analysts and analytics".
        roots = [{forms[index][:4] for index in range(*noun.spans[0])} for noun in (left, right)]
        if (
            set(left.stems).isdisjoint(right.stems)
            and roots[0].isdisjoint(roots[1])
            and len(left.stems + right.stems) < MOST_PAIR_WORDS
            and _belong_together(left, right, analysis)
        ):
            yield Candidate("pair", left.stems + right.stems, [], left.spans + right.spans, (left, right))


def _belong_together(left: Candidate, right: Candidate, analysis: Analysis) -> bool:
    """Whether one sentence has both. Single words that we join read as a keyword list, or as a claim about a name."""
    nouns = (left, right)
    # Other languages have too few shapes of phrase to do without such pairs.
    if analysis.language == "en" and any(len(noun.stems) == 1 for noun in nouns):
        return False
    first, second = ({analysis.tokens.sentence[start] for start, _ in noun.spans} for noun in nouns)
    return not first.isdisjoint(second)


_NEED_A_VERB = {"do", "does", "did", "can", "could", "should", "would", "will"}
_OBJECT_BEGINS = {" " + tag for tag in "dy"}
_SUBORDINATORS = {"when", "if", "because", "while", "before", "after", "during", "without", "especially"}
# What follows an object that does not end its verb's phrase: "make the code | faster", "put the file | into".
_VERB_GOES_ON = {" " + tag for tag in "VZEGJNMdyutxp"}
_CLAUSE_BEGINS = {" " + tag for tag in "VZExr"}
_OPENERS = {
    "question": {"what", "what's", "why", "how", "when", "where", "who", "which", "should", "can", "does"},
    "clause": {"how", "why"},
}
