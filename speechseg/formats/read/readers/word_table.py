"""Rows under a header that names the columns: Rev's .nlp, Whisper's TSV, and a spreadsheet of words."""

import re
from collections.abc import Iterator

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble, flatten, sort_rows
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing import fields
from speechseg.formats.read.parsing.input_file import InputFile

_CTM_COLUMNS = ["recording", "channel", "start", "duration", "word"]
TITLE_ROWS = 5


def _split_bars(line: str) -> list[str]:
    """Rev's files quote nothing, and a quotation mark may be a token."""
    return [cell.strip() for cell in line.split("|")]


def _header(source: InputFile) -> tuple[str, fields.Splitter] | None:
    for line in source.head_lines[:TITLE_ROWS]:
        for split in (_split_bars, *map(fields.split_on, "\t;,"), str.split):
            row = split(line)
            names = list(map(fields.column_name, row[:50]))
            timed = "start" in names and not {"word", "end", "duration"}.isdisjoint(names)
            if fields.is_header(row) and (row[0] == "token" or (timed and _heads_rows(source, line, split, names))):
                return line, split
    return None


def _heads_rows(source: InputFile, header: str, split: fields.Splitter, names: list[str | None]) -> bool:
    """The headings could be a sentence, unless the lines below have times where they say."""
    rows = [row for line in source.head_lines[source.head_lines.index(header) + 1 :] if any(row := split(line))]
    if (not rows or split is str.split) and (None in names or len(names) < 3):
        return False
    at = names.index("start")
    return 2 * sum(len(row) > at and (row[at] == "" or row[at][0] in "0123456789.") for row in rows) >= len(rows)


def matches(source: InputFile) -> bool:
    """A header with the columns of a CTM, an STM or an RTTM leaves the file to that reader."""
    if (header := _header(source)) is None:
        return False
    line, split = header
    names = list(map(fields.column_name, split(line)))
    if len(source.head_lines) == 1:
        return True
    if names[:5] == ["recording", "channel", "speaker", "start", "end"] or names[1:5] == _CTM_COLUMNS[:4]:
        return split is not str.split and "\t" not in line
    return names[:5] != _CTM_COLUMNS or names[5:] not in ([], ["confidence"], ["confidence", None, "speaker"])


def read(source: InputFile, options: ReadOptions) -> Iterator[Result]:
    if (found := _header(source)) is None:
        raise InputError("has no header that names the columns, such as `token|speaker|ts|endTs`", place=1)
    header, split = found
    table = _Table(split(header), whisper_tsv=header == "start\tend\ttext")
    recordings: dict[str, list[Utterance]] = {}
    below_header = False
    for line_number, line in enumerate(source.text().split("\n"), 1):
        if line.strip() == header:
            below_header = True
        elif below_header and any(row := split(line)):
            try:
                _check_whole(line, row, header)
                recording, utterance = table.parse(row, source.stem)
            except InputError as error:
                raise fields.locate(error, line_number) from None
            recordings.setdefault(recording, []).append(utterance)
    for recording, utterances in sorted(recordings.items()):
        if table.has_utterances and any(len(utterance.words) > 1 for utterance in utterances):
            yield assemble(recording, flatten(utterances))
            continue
        for utterance in utterances:
            for word in utterance.words:
                word.start, word.end = utterance.start, utterance.end
        yield assemble(recording, sort_rows([word for utterance in utterances for word in utterance.words]))


def _check_whole(line: str, row: list[str], header: str) -> None:
    """A stray line, or half of a cell that spans lines, must not pass for a word without times."""
    delimiter = next((character for character in "|\t;," if character in header), " ")
    if len(row) == 1 and delimiter not in line:
        raise InputError("the row has only one field")
    if delimiter in ";," and line.count('"') % 2 and any(cell.startswith('"') for cell in row):
        raise InputError("a quoted cell does not end on its line")


class _Table:
    def __init__(self, headings: list[str], whisper_tsv: bool) -> None:
        self._names = [fields.column_name(heading) or heading.lower() for heading in headings]
        if "word" not in self._names:
            raise InputError('the header names no column of words, such as "word" or "text"', place=1)
        self._whisper_tsv = whisper_tsv
        self._in_ms = {n for n, h in zip(self._names, headings, strict=True) if re.search(r"[_(]ms\)?$", h.lower())}
        self.has_utterances = headings[self._names.index("word")].lower() in ("text", "transcript", "words")

    def parse(self, row: list[str], stem: str) -> tuple[str, Utterance]:
        if any(row[len(self._names) :]):
            raise InputError(f"the row has {len(row)} fields, and the header only {len(self._names)}")
        if len(row) <= self._names.index("word") and not self.has_utterances:
            raise InputError("the row has no word")
        cells = dict(reversed(list(zip(self._names, row, strict=False))))
        start, end, duration = (self._time(name, cells.get(name, "")) for name in ("start", "end", "duration"))
        if end is None and start is not None and duration is not None:
            end = fields.end_time(start, duration)
        text = cells.get("prepunctuation", "") + cells.get("word", "") + cells.get("punctuation", "")
        labels = cells.get("speaker") or None, cells.get("channel") or None
        words = (
            text_drafts(text, *labels) if self.has_utterances or not text else [WordDraft(text, None, None, *labels)]
        )
        for word in words:
            fields.checked_word(word.text)
            word.confidence = fields.optional_number(cells.get("confidence", ""), "confidence")
        return cells.get("recording") or stem, Utterance(words, start, end)

    def _time(self, name: str, text: str) -> float | None:
        # Statistics programs write a missing value so, and one of Rev's own references has it.
        if text == ".":
            return None
        what = name if name == "duration" else f"{name} time"
        if (name in self._in_ms and text) or (self._whisper_tsv and text.isdigit()):
            return fields.checked_time(fields.number(text, what) / 1000, what)
        return fields.optional_seconds(text, what)
