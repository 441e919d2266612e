"""The lists that tell a sentence's end from an abbreviation's full stop: the gazetteer of §1.5.2."""

from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from speechseg.language.lists import setting, word_list


@dataclass(frozen=True)
class Gazetteer:
    """Each field is the key of that name in the language's file, which `data/README.md` explains."""

    titles: frozenset[str]
    capital_titles: frozenset[str]
    before_names: frozenset[str]
    leading: frozenset[str]
    abbreviations: frozenset[str]
    before_numbers: frozenset[str]
    initials: frozenset[str]
    openers: frozenset[str]
    speech_verbs: frozenset[str]
    quotatives: frozenset[str]
    exclaimed_names: frozenset[str]
    greetings: frozenset[str]
    farewells: frozenset[str]
    dotted_ordinals: bool
    elides: bool
    semicolon_asks: bool


@cache
def gazetteer(language: str | None) -> Gazetteer:
    """The lists for a code such as "de" or "pt-BR". No code means English; an unlisted one gets the common lists."""
    values: list[Any] = [
        setting(language, field.name, False) if field.type is bool else word_list(language, field.name)
        for field in fields(Gazetteer)
    ]
    return Gazetteer(*values)
