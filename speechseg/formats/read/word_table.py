"""Rows under a header that names the columns: Rev's .nlp, Whisper's TSV, and a spreadsheet of words."""

import re
from collections.abc import Iterator

from speechseg.errors import InputError
from speechseg.formats.read import fields
from speechseg.formats.read.assemble import Result, assemble, flatten, sort_rows
from speechseg.formats.read.draft import Draft, Utterance
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.source import Source
from speechseg.formats.read.words import text_drafts

_CTM_COLUMNS = ["recording", "channel", "start", "duration", "word"]
TITLE_ROWS = 5


def _split_bars(line: str) -> list[str]:
    """Rev's files quote nothing, and a quotation mark may be a token."""
    return [cell.strip() for cell in line.split("|")]


def _header(source: Source) -> tuple[str, fields.Splitter] | None:
    for line in source.head_lines[:TITLE_ROWS]:
        for split in (_split_bars, *map(fields.split_on, "\t;,"), str.split):
            row = split(line)
            names = list(map(fields.column_name, row[:50]))
            # With only spaces between them, the headings could be a sentence.
            if split is str.split and (None in names or len(names) < 3 or not _has_times(source, names)):
                continue
            if fields.is_header(row) and "word" in names and ("start" in names or row[0] == "token"):
                return line, split
    return None


def _has_times(source: Source, names: list[str | None]) -> bool:
    rows = [line.split() for line in source.head_lines]
    at = names.index("start") if "start" in names else len(names)
    return 2 * sum(len(row) > at and fields.is_number(row[at]) for row in rows) >= len(rows)


def matches(source: Source) -> bool:
    """A header with the columns of a CTM, an STM or an RTTM leaves the file to that reader."""
    if (header := _header(source)) is None:
        return False
    line, split = header
    names = list(map(fields.column_name, split(line)))
    if names[:5] == ["recording", "channel", "speaker", "start", "end"] or names[1:5] == _CTM_COLUMNS[:4]:
        return split is not str.split and "\t" not in line
    return names[:5] != _CTM_COLUMNS or names[5:] not in ([], ["confidence"], ["confidence", None, "speaker"])


def read(source: Source, options: ReadOptions) -> Iterator[Result]:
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


class _Table:
    def __init__(self, headings: list[str], whisper_tsv: bool) -> None:
        self._names = [fields.column_name(heading) or heading.lower() for heading in headings]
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
        words = text_drafts(text, *labels) if self.has_utterances or not text else [Draft(text, None, None, *labels)]
        for word in words:
            fields.checked_word(word.text)
            word.confidence = fields.optional_number(cells.get("confidence", ""), "confidence")
        return cells.get("recording") or stem, Utterance(words, start, end)

    def _time(self, name: str, text: str) -> float | None:
        what = name if name == "duration" else f"{name} time"
        if (name in self._in_ms and text) or (self._whisper_tsv and text.isdigit()):
            return fields.checked_time(fields.number(text, what) / 1000, what)
        return fields.optional_seconds(text, what)
