"""Text with bare time stamps, as meeting tools, transcript editors and YouTube export it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing import fields
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.parsing.labels import is_name, recurring
from speechseg.formats.read.readers.timed_text import Line, utterances

_CLOCK = r"(?:[0-9]{1,3}:)?[0-9]{1,3}:[0-5][0-9](?:\.[0-9]{1,3})?"
_SECONDS = r"[0-9]{1,7}[.,][0-9]{1,9}"
# A stamp has its line to itself, above the text.
_HEADINGS = [
    re.compile(rf"(?P<start>{_CLOCK})(?: ?[,-] ?(?P<end>{_CLOCK}))?"),
    re.compile(rf"\[?(?P<name>[^\W\d][^][:]{{0,40}}?)\]?:?\s++[(\[]?(?P<start>{_CLOCK})[)\]]?:?"),
]
# A stamp starts each line. "10:30 Coffee" is an agenda, so these need hours, minutes and seconds.
_PREFIXES = [
    re.compile(rf"\(?(?=[0-9]+:[0-9]+:)(?P<start>{_CLOCK})\)?\s+(?P<text>\S.*)"),
    re.compile(rf"(?P<start>{_SECONDS})[ \t]+(?P<end>{_SECONDS})(?:[ \t]+(?P<text>(?![-0-9.,]++\s++[-0-9]).*))?"),
]
TITLE_LINES = 4
MOST_WORDS_A_SECOND = 7
# A first stamp this late is a time of day, as in Zoom's saved captions.
TIME_OF_DAY = 5 * 3600


class _Passage(NamedTuple):
    start: float | None
    end: float | None
    name: str | None
    lines: list[str]


def matches(source: InputFile) -> bool:
    return _pattern(source.head_lines) is not None


def _pattern(lines: Sequence[str]) -> re.Pattern[str] | None:
    for pattern in (*_HEADINGS, *_PREFIXES):
        stamps = {place: stamp for place, line in enumerate(lines) if (stamp := pattern.fullmatch(line))}
        if len(stamps) < 2 or min(stamps) > TITLE_LINES:
            continue
        starts = [_seconds(stamp["start"]) for stamp in stamps.values()]
        if starts[0] == starts[-1] or 10 * sum(before > after for before, after in pairwise(starts)) > len(starts):
            continue
        if pattern in _PREFIXES:
            if 10 * len(stamps) >= 9 * len(lines) and any(stamp["text"] for stamp in stamps.values()):
                return pattern
        elif 5 * len(stamps) >= len(lines) >= 1.5 * len(stamps) and _is_speakable(
            lines, stamps, starts[-1] - starts[0]
        ):
            names = [stamp.groupdict().get("name") for stamp in stamps.values()]
            regulars = recurring(names)
            if all(name is None or name in regulars or is_name(name) for name in names):
                return pattern
    return None


def _seconds(stamp: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(stamp.replace(",", ".").split(":"))))


def _is_speakable(lines: Sequence[str], stamps: dict[int, re.Match[str]], seconds: float) -> bool:
    """Chapter and verse, as in `John 3:16`, rise far too slowly for the words between them."""
    between = (lines[place] for place in range(min(stamps), max(stamps)) if place not in stamps)
    return sum(len(line.split()) for line in between) <= MOST_WORDS_A_SECOND * seconds


def read(source: InputFile, options: ReadOptions) -> Iterator[Result]:
    # A file that is said to be in this format may have too few stamps to be recognised by them.
    present = (each for each in (*_HEADINGS, *_PREFIXES) if any(map(each.fullmatch, source.head_lines)))
    if (pattern := _pattern(source.head_lines) or next(present, None)) is None:
        raise InputError("has no time stamps, such as `0:05` or `Ann 0:05` above each passage", place=1)
    passages = [_Passage(None, None, None, [])]
    for line_number, line in fields.numbered_rows(source.text().split("\n"), ()):
        if stamp := pattern.fullmatch(line):
            try:
                passages.append(_passage(stamp.groupdict()))
            except InputError as error:
                raise fields.locate(error, line_number) from None
        else:
            passages[-1].lines.append(line)
    named = "name" in pattern.groupindex
    origin = first if named and (first := passages[1].start or 0.0) >= TIME_OF_DAY else 0.0
    lines: list[Line] = [
        (start and max(start - origin, 0.0), end, " ".join(text).strip()) for start, end, _, text in passages
    ]
    turns = (
        Utterance(text_drafts(text, passage.name), start, end)
        for (start, end, text), passage in zip(lines, passages, strict=True)
    )
    warnings = ["the stamps look like times of day, so times count from the first one"] * bool(origin)
    yield assemble(source.stem, flatten(turns if named else utterances(lines)), "captions", warnings)


def _passage(stamp: dict[str, str]) -> _Passage:
    start, end = (
        fields.seconds(stamp["start"], "start time"),
        fields.optional_seconds(stamp.get("end") or "", "end time"),
    )
    return _Passage(start, end, stamp.get("name"), [stamp.get("text") or ""])
