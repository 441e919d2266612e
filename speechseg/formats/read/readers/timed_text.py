"""Text with a time at the start of each line: our own readable output, and what Whisper prints as it works."""

import re
from collections.abc import Iterator

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing import fields
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.parsing.labels import is_name, recurring

_TIMED = re.compile(rf"\[ *({fields.CLOCK})(?: *-+> *({fields.CLOCK}))?\](?:\s+|$)")
_TOPIC = re.compile(rf"## .* \({fields.CLOCK}-{fields.CLOCK}\)")
_LABEL = re.compile(r"([^:]{1,40}):(?:\s+|$)")

Line = tuple[float | None, float | None, str]
"""A start, an end and text."""


def matches(source: InputFile) -> bool:
    lines = [line for line in source.head_lines if not line.startswith("#")]
    return 2 * sum(_TIMED.match(line) is not None for line in lines) > len(lines)


def read(source: InputFile, options: ReadOptions) -> Iterator[Result]:
    recordings: list[tuple[str, list[Line]]] = [(source.stem, [])]
    for line_number, line in fields.numbered_rows(source.text().split("\n"), ()):
        if line.startswith("# "):
            recordings.append((line[2:].strip(), []))
        elif timed := _TIMED.match(line):
            try:
                start, end = fields.seconds(timed[1], "start time"), fields.optional_seconds(timed[2] or "", "end time")
            except InputError as error:
                raise fields.locate(error, line_number) from None
            recordings[-1][1].append((start, end, line[timed.end() :]))
        elif not (line.startswith("## ") and _TOPIC.fullmatch(line[:1000])):
            recordings[-1][1].append((None, None, line))
    for name, lines in recordings if recordings[0][1] else recordings[1:]:
        yield assemble(name, flatten(utterances(lines)), "captions")


def utterances(lines: list[Line]) -> Iterator[Utterance]:
    labels = [_LABEL.match(text) if start is not None else None for start, _, text in lines]
    names = [label[1] for label in labels if label]
    regulars = recurring(names)
    believed = {name for name in names if name in regulars or is_name(name)}
    if 2 * sum(name in believed for name in names) <= sum(start is not None for start, _, _ in lines):
        labels = [None] * len(lines)
    speaker = None
    for (start, end, text), label in zip(lines, labels, strict=True):
        if label:
            speaker, text = label[1], text[label.end() :]
        yield Utterance(text_drafts(text, speaker), start, end)
