"""A glossary file: a term to a line, and after `=` or a tab the ways in which it is misheard, separated by commas."""

import re

from speechseg.errors import InputError
from speechseg.files import StrPath
from speechseg.formats.read import read_text
from speechseg.render.tidy.glossary import Glossary, key_of


def read_glossary(path: StrPath) -> Glossary:
    terms: dict[str, list[str]] = {}
    meanings: dict[str, str] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip() or re.match(r"\s*#(\s|$)", line):
            continue
        term, *rest = (" ".join(part.split()) for part in re.split(r"[=\t]", line.strip()))
        heard = [text.strip() for part in rest for text in part.split(",") if text.strip()]
        for text in (term, *heard):
            if not key_of(text):
                raise InputError("expected a term, or `Term = misheard, misheard too`", path, number)
            if meanings.setdefault(key_of(text), term) != term:
                raise InputError(f'"{text}" stands for both "{meanings[key_of(text)]}" and "{term}"', path, number)
        terms.setdefault(term, []).extend(heard)
    return Glossary.of(terms)
