"""Nouns in languages other than English, from the words around them and their endings.

The rules are data: see the keys for titles in `language/data/README.md`. The tags are those of the English tagger.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np

from speechseg.language import setting, stop_words, word_list
from speechseg.language.scripts import IDEOGRAPHS
from speechseg.topic.arrays import Flags, Floats, Indices
from speechseg.topic.terms import FUNCTION_WORD_COUNT, FUNCTION_WORD_SHARE
from speechseg.topic.titles.splitting import SUFFIX, chinese_class, splitter
from speechseg.topic.titles.tokens import NO_MARK, Tokens, repeats_pair, stems_of, tokenize

# A word is a noun if this share of its mentions show it.
NOUN_SHARE = 0.3


def tag_by_rules(sentences: Sequence[str], language: str) -> tuple[Tokens, Indices, np.ndarray, Floats, Flags]:
    """The fields of an `Analysis` after its language."""
    if language in ("zh", "ja"):
        # A recogniser's spaces here lie between its own units, which are often characters.
        sentences = [re.sub(f"(?<=[{IDEOGRAPHS}]) +(?=[{IDEOGRAPHS}])", "", text) for text in sentences]
    tokens = tokenize(sentences, language, splitter(language, sentences))
    text = _Text(tokens, language)
    stem = text.stem
    adjective = text.content & text.matches("adjectives")
    excluded = adjective | text.matches("inflected_adjectives") | text.matches("not_nouns")
    noun = text.content & text.nouns(adjective, excluded)
    # A noun in an oblique case cannot stand in a title, but still tells what the topic is about.
    governed = text.after(text.listed("prepositions"))
    governed |= text.after(text.matches("inflected_adjectives") | (governed & adjective)) & bool(
        word_list(language, "prepositions")
    )
    quotable = noun & ~governed & ~text.matches("inflected")
    follower = text.after(quotable) & text.content & ~excluded if setting(language, "adjective_follows") else quotable
    repeated = repeats_pair(stem)
    joined = text.after(quotable) & follower & (repeated | (language in ("zh", "ja")))
    if language in ("vi", "th"):
        # Any content word can go on with a compound here.
        joined |= text.after(quotable) & text.content & repeated
    joined |= text.after(adjective) & quotable
    # The words of a name stand or fall together: "New York", but not "San Diegossa".
    if not setting(language, "capital_nouns"):
        named = text.usually(tokens.capital) & (tokens.capital | tokens.opens_sentence) & text.content
        goes_on = text.after(named) & named
        in_name, number = goes_on | np.roll(goes_on, -1), np.cumsum(~goes_on)
        plain = np.bincount(number, governed | text.matches("inflected") | (excluded & ~adjective))[number] == 0
        quotable, joined = np.where(in_name, plain, quotable), np.where(in_name, goes_on & plain, joined)
        adjective &= ~in_name
    tag = np.full(len(stem), ord("o"), np.uint8)
    for name, flags in (
        ("P", text.listed("linkers")),
        ("d", text.listed("articles")),
        ("J", adjective),
        ("N", quotable | joined),
    ):
        tag[flags] = ord(name)
    stem[~(noun | quotable | adjective | joined | text.matches("inflected_adjectives"))] = -1
    return tokens, stem, tag, np.full(len(stem), 0.9), joined


class _Text:
    def __init__(self, tokens: Tokens, language: str) -> None:
        self.tokens, self.language = tokens, language
        self.stem = stems_of(tokens.forms, language)[tokens.form]
        functional = self.by_form(
            lambda form: len(form) < 2 or form[0].isdigit() or form[0] == SUFFIX or form.endswith("'")
        )
        for key in ("vague_words", "determiners", "prepositions", "linkers", "particles"):
            functional |= self.listed(key)
        if not stop_words(language):
            counts = np.bincount(tokens.form)[tokens.form]
            functional |= counts >= max(FUNCTION_WORD_SHARE * len(tokens), FUNCTION_WORD_COUNT)
        self.stem[functional] = -1
        self.content = self.stem >= 0

    def by_form(self, test: Callable[[str], object]) -> Flags:
        return np.array([bool(test(form)) for form in self.tokens.forms], bool)[self.tokens.form]

    def listed(self, key: str) -> Flags:
        return self.tokens.among(word_list(self.language, key))

    def matches(self, key: str) -> Flags:
        expression = setting(self.language, key)
        return self.by_form(re.compile(expression).search if expression else lambda form: False)

    def after(self, flags: Flags) -> Flags:
        """Whether each token directly follows one that has the flag."""
        return np.roll(flags & (self.tokens.mark == NO_MARK), 1)

    def usually(self, flags: Flags) -> Flags:
        """Whether each token's stem has the flag often enough."""
        stem = self.stem + 1
        return np.bincount(stem, flags)[stem] >= NOUN_SHARE * np.bincount(stem)[stem]

    def ever(self, flags: Flags) -> Flags:
        """Whether each token's exact form has the flag anywhere."""
        return np.bincount(self.tokens.form, flags)[self.tokens.form] > 0

    def nouns(self, adjective: Flags, excluded: Flags) -> Flags:
        """The best evidence that the language has; with none, any content word may be a noun."""
        language, tokens = self.language, self.tokens
        determined = self.after(self.listed("determiners"))
        if language == "zh":
            kinds = np.array([chinese_class(form) for form in tokens.forms], "U1")[tokens.form]
            return (kinds == "N") | ((kinds == "V") & self.ever(determined))
        if language == "ja":
            particle = np.roll(self.listed("particles"), -1) | (tokens.mark != NO_MARK) | np.roll(self.content, -1)
            return particle & ~self.by_form(re.compile("[ぁ-ゖ]").match)
        if setting(language, "capital_nouns") and 20 * tokens.capital.sum() > len(tokens):
            return self.usually(tokens.capital) & (tokens.capital | tokens.opens_sentence)
        if setting(language, "nouns"):
            shown = self.matches("nouns")
        elif setting(language, "noun_suffixes"):
            shown = self.usually(np.roll(self.by_form(lambda form: form[0] == SUFFIX), -1))
        elif word_list(language, "noun_followers"):
            shown = self.usually(np.roll(self.listed("noun_followers"), -1) | determined)
            shown |= self.by_form(lambda form: form.startswith(tuple(word_list(language, "noun_prefixes"))))
        elif word_list(language, "determiners"):
            determined |= self.after(determined & adjective)
            shown = self.usually(determined) & self.ever(determined | self.after(self.listed("linkers")))
        else:
            shown = self.content
        return shown & ~excluded
