"""RTTM: `type recording channel start duration word subtype speaker confidence`."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from speechseg.errors import InputError
from speechseg.formats.read import fields
from speechseg.formats.read.assemble import Result, assemble, sort_rows
from speechseg.formats.read.ctm_rows import sample_lines
from speechseg.formats.read.draft import Draft
from speechseg.formats.read.options import ReadOptions, StrPath
from speechseg.formats.read.row_index import RowIndex
from speechseg.formats.read.source import Source
from speechseg.formats.read.turns import Turn

_TYPES = frozenset(
    {"SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH", "FILLER", "EDIT", "IP", "SU", "CB"}
    | {"A/P", "SPEAKER", "SPKR-INFO"}
)


class Unit(NamedTuple):
    """An SU row: a sentence-like unit."""

    start: float
    end: float
    subtype: str
    speaker: str | None


@dataclass
class Rows:
    """One recording's rows, by kind."""

    words: list[Draft] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    units: dict[str, list[Unit]] = field(default_factory=dict)
    """By channel."""


def _split(line: str) -> list[str]:
    row = fields.split_spaces(line)
    if len(row) > 10 and row[0].upper() == "SPEAKER":
        # Diarisers put a file name in the second column even if it has spaces.
        extra = next((n for n in range(len(row) - 7) if row[5 + n].upper() == "<NA>"), 0)
        return [row[0], " ".join(row[1 : 2 + extra]), *row[2 + extra :]]
    return row


def matches(source: Source) -> bool:
    rows = [row for row in map(_split, sample_lines(source)) if not fields.is_header(row)]
    valid = [r for r in rows if len(r) >= 8 and r[0].upper() in _TYPES and (fields.is_number(r[3]) or r[3] == "<NA>")]
    return bool(valid) and 2 * len(valid) >= len(rows)


def index_rows(source: Source) -> RowIndex:
    def recording(line: str) -> str | None:
        row = _split(line)
        if not row or row[0].startswith((";;", "#")) or (row[0].upper() not in _TYPES and fields.is_header(row)):
            return None
        return row[1] if len(row) > 1 else ""

    return RowIndex(source.lines(), recording)


def parse_rows(lines: Iterable[tuple[int, str]]) -> Rows:
    rows = Rows()
    for line_number, line in lines:
        try:
            _add_row(rows, _split(line))
        except InputError as error:
            raise fields.locate(error, line_number) from None
    return rows


def _add_row(rows: Rows, row: list[str]) -> None:
    kind = row[0].upper()
    if kind not in _TYPES:
        raise InputError(f"{fields.quoted(row[0])} is not a type of RTTM row")
    if not 8 <= len(row) <= 10:
        raise InputError(f"an RTTM row has 9 or 10 fields, but this one has {len(row)}")
    if kind not in ("LEXEME", "SPEAKER", "SU"):
        return
    channel, speaker = row[2], None if row[7].upper() == "<NA>" else row[7]
    start = end = None
    if kind != "LEXEME" or row[3].upper() != "<NA>":
        # A star marks a time that the annotators made up.
        start = fields.seconds(row[3].removesuffix("*"), "start time")
        end = fields.end_time(start, fields.number(row[4].removesuffix("*"), "duration"))
    if kind == "LEXEME":
        confidence = fields.optional_number(row[8], "confidence") if len(row) > 8 else None
        estimated = row[3].endswith("*") or row[4].endswith("*")
        rows.words.append(Draft(fields.checked_word(row[5]), start, end, speaker, channel, confidence, estimated))
    elif start is not None and end is not None:
        if kind == "SPEAKER":
            rows.turns.append(Turn(start, end, speaker, channel))
        else:
            rows.units.setdefault(channel, []).append(Unit(start, end, row[6].lower(), speaker))


def read(source: Source, options: ReadOptions) -> Iterator[Result]:
    index = index_rows(source)
    for recording in index.names():
        try:
            rows = parse_rows(index.rows(recording))
            words = sort_rows(rows.words)
            _mark_unit_ends(words, rows.units)
            advice = ["has only speaker turns; to label a transcript with them, pass it as --speakers"]
            yield assemble(recording, words, warnings=advice if rows.turns and not words else ())
        except InputError as error:
            yield error


def _mark_unit_ends(words: list[Draft], units: dict[str, list[Unit]]) -> None:
    """A unit ends at the last word of its speaker whose midpoint it holds, which is how md-eval places words."""
    groups: dict[tuple[str | None, str | None], list[tuple[float, int]]] = {}
    for position, word in enumerate(words):
        if word.start is not None and word.end is not None:
            for speaker in {word.speaker, None}:
                groups.setdefault((word.channel, speaker), []).append(((word.start + word.end) / 2, position))
    for group in groups.values():
        group.sort()
    for channel, same in units.items():
        for unit in same:
            group = groups.get((channel, unit.speaker)) or groups.get((channel, None), [])
            last = bisect_right(group, (unit.end + 1e-6, 0)) - 1
            if last >= 0 and group[last][0] >= unit.start - 1e-6:
                words[group[last][1]].sentence_end = "question" if unit.subtype == "question" else "statement"


def read_units(path: StrPath, encoding: str | None = None) -> dict[tuple[str, str], list[Unit]]:
    """The SU rows of each recording and channel, sorted by time."""
    with Source(path, encoding) as source:
        index = index_rows(source)
        return {
            (recording, channel): sorted(units, key=lambda unit: unit[:2])
            for recording in index.names()
            for channel, units in parse_rows(index.rows(recording)).units.items()
        }
