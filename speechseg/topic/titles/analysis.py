"""A recording's tokens with their stems and parts of speech."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speechseg.language import setting, word_list
from speechseg.topic.arrays import Flags, Floats, Indices
from speechseg.topic.titles.roles import cue_phrases
from speechseg.topic.titles.tagger import TAGS, english_tagger
from speechseg.topic.titles.tokens import NO_MARK, Tokens, repeats_pair, stems_of, tokenize

CODES = np.frombuffer("".join(TAGS).encode(), np.uint8)
# A longer sentence says more than its formula, and a name that is said more often is a subject and not a caller.
PROCEDURAL_CHARS, CALLER_MENTIONS = 250, 8


@dataclass(frozen=True, eq=False)
class Analysis:
    """Arrays have an entry for each token."""

    language: str
    tokens: Tokens
    stem: Indices
    """Tokens with one stem share a number; -1 for those that cannot name a subject."""
    tag: np.ndarray
    """The character code of one of the tagger's TAGS."""
    certainty: Floats
    continues: Flags
    """Whether the token is in one noun phrase with the token before it."""

    def tagged(self, tags: str) -> Flags:
        return np.isin(self.tag, list(tags.encode()))

    @cached_property
    def pattern(self) -> str:
        """Two characters a token: its tag, then "+" inside a noun phrase, "." at a mark and " " elsewhere."""
        inside = np.where(np.roll(self.continues, -1), ord("+"), ord(" "))
        link = np.where(self.tokens.mark == NO_MARK, inside, ord("."))
        return np.column_stack([self.tag, link]).astype(np.uint8).tobytes().decode()

    @cached_property
    def forms(self) -> list[str]:
        return [self.tokens.forms[number] for number in self.tokens.form.tolist()]

    @cached_property
    def stems(self) -> list[int]:
        return self.stem.tolist()

    def spelling(self, index: int, as_here: bool = False) -> str:
        """The token with a capital only if it usually has one inside sentences."""
        tokens, form = self.tokens, self.forms[index]
        if as_here:
            return tokens.spellings[tokens.spelling[index]]
        said = np.flatnonzero(tokens.form == tokens.form[index])
        telling = said[self.capital[said] | ~self._opens[said]]
        if len(telling) and 2 * self.capital[telling].sum() >= len(telling) + (self.stem[index] < 0):
            usual = Counter(tokens.spelling[telling[self.capital[telling]]].tolist()).most_common(1)[0][0]
            return tokens.spellings[usual]
        written = tokens.spellings[tokens.spelling[index]]
        if not len(telling) and self.pattern[2 * index] in ("NM" if self.language == "de" else "M"):
            return written
        return written if written.islower() else form

    @cached_property
    def capital(self) -> Flags:
        return self.tokens.capital

    @cached_property
    def _opens(self) -> Flags:
        return self.tokens.opens_sentence


def analyse(sentences: Sequence[str], language: str, speakers: Collection[str] = ()) -> Analysis:
    if language != "en":
        from speechseg.topic.titles.rule_tagger import tag_by_rules

        return Analysis(language, *tag_by_rules(sentences, language))
    tokens = tokenize(sentences, language)
    number, certainty, continues = english_tagger().tag(tokens)
    tag, stem = CODES[number], stems_of(tokens.forms, language)[tokens.form]
    # Where the input has capitals, they are surer than the tagger about the words of a name.
    named = tokens.capital & (stem >= 0)
    tag[named & ~np.isin(tag, list(b"JS"))] = ord("M")
    stem[~np.isin(tag, list(b"NMJSVZEG"))] = -1
    # The tagger's two outputs can disagree, and a noun after a noun nearly always continues its phrase.
    compound = np.isin(tag, list(b"NM")) & np.isin(np.roll(tag, 1), list(b"NMS"))
    continues = (continues | compound) & (np.roll(tokens.mark, 1) == NO_MARK)
    # "Time" is vague, but not in a "response time" or a "time series" that is said twice.
    vague = tokens.among(word_list(language, "vague_words"))
    bound, plain = compound & continues & repeats_pair(stem), (stem >= 0) & ~vague
    stem[vague & ~(bound & np.roll(plain, 1)) & ~np.roll(bound & plain, -1)] = -1
    # People address one another by name whatever the subject.
    procedural = _procedural(sentences, language)[tokens.sentence]
    callers = np.isin(stem, stem[named & procedural]) & (np.bincount(stem + 1)[stem + 1] < CALLER_MENTIONS)
    stem[procedural | callers | (named & tokens.among(frozenset(" ".join(speakers).lower().split())))] = -1
    return Analysis(language, tokens, stem, tag, certainty, continues)


def _procedural(sentences: Sequence[str], language: str) -> Flags:
    """Whether each sentence only runs the call: "Our next question comes from ...", "Can you hear me?"."""
    text = " ".join(sentences).replace("-", " ").lower()
    sizes = np.fromiter(map(len, sentences), np.intp, len(sentences))
    flags = np.zeros(len(sentences), bool)
    for cue in cue_phrases(setting(language, "procedure", "")):
        if cue in text:
            places = [found.start() for found in re.finditer(re.escape(cue), text)]
            flags[np.searchsorted(np.cumsum(sizes + 1)[:-1], places, "right")] = True
    return flags & (sizes < PROCEDURAL_CHARS)
