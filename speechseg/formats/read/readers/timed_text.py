"""Text with a time at the start of each line: our own readable output, what Whisper prints as it works, and LRC."""

import re
from collections.abc import Iterator

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing import fields
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.parsing.labels import is_name, recurring, split_numbered_speaker

_SECONDS = r"[0-9]{1,7}(?:\.[0-9]{1,9})?(?=s)|[0-9]{1,7}\.[0-9]{1,9}"
RANGE = r" *(?:-*>|[-–—→~]|to) *"
_TIMED = re.compile(
    rf"[\[(] *({fields.CLOCK}|(?:{_SECONDS})(?=s|{RANGE}))s?(?:{RANGE}({fields.CLOCK}|{_SECONDS})s?)? *[\])]:?\s*"
)
_TOPIC = re.compile(rf"###? .* \({fields.CLOCK}(?:-{fields.CLOCK})?\)")
_LRC_TAG = re.compile(r"\[(?:ar|al|ti|au|by|re|ve|length):[^]]*\]")
_LABEL = re.compile(r"(?:\*\*(?=[^:]+:\*\*))?([^:]{1,40}):(?:\*\*)?(?:\s+|$)")

Line = tuple[float | None, float | None, str]
"""A start, an end and text."""


def matches(source: InputFile) -> bool:
    lines = [line for line in source.head_lines if not (line.startswith("#") or _LRC_TAG.fullmatch(line))]
    timed = [_TIMED.match(line) is not None for line in lines]
    # Where a stamp starts each paragraph, the lines after it are wrapped text.
    return 2 * sum(timed) > len(lines) or (timed[:1] == [True] and sum(timed) > 1 and 10 * sum(timed) > len(lines))


def read(source: InputFile, options: ReadOptions) -> Iterator[Result]:
    recordings: list[tuple[str, list[Line]]] = [(source.stem, [])]
    under_topic = False
    for line_number, line in fields.numbered_rows(source.text().split("\n"), ()):
        # Our Markdown quotes a summary under its heading. Nobody said either.
        if under_topic := bool(_TOPIC.fullmatch(line[:1000]) or (under_topic and line[:2] in ("", "> "))):
            continue
        if line.startswith("# "):
            recordings.append((line[2:].strip(), []))
        elif timed := _TIMED.match(line):
            try:
                start, end = fields.seconds(timed[1], "start time"), fields.optional_seconds(timed[2] or "", "end time")
            except InputError as error:
                raise fields.locate(error, line_number) from None
            recordings[-1][1].append((start, end, line[timed.end() :]))
        elif not _LRC_TAG.fullmatch(line):
            lines = recordings[-1][1]
            above = lines.pop() if lines and lines[-1][0] is not None else (None, None, "")
            lines.append((*above[:2], f"{above[2]} {line}".strip()))
    for name, lines in recordings if recordings[0][1] else recordings[1:]:
        yield assemble(name, flatten(utterances(lines)), "captions")


def utterances(lines: list[Line]) -> Iterator[Utterance]:
    labels = [_LABEL.match(text) if start is not None else None for start, _, text in lines]
    names = [label[1] for label in labels if label]
    regulars = recurring(names)
    believed = {name for name in names if name in regulars or is_name(name)}
    if 2 * sum(name in believed for name in names) <= sum(start is not None for start, _, _ in lines):
        # Some files name a speaker only at a change.
        in_turn = len(set(filter(is_name, names))) > 1 and any(map(is_name, regulars))
        labels = [label if label and in_turn and is_name(label[1]) else None for label in labels]
    speaker = None
    for (start, end, text), label in zip(lines, labels, strict=True):
        if label:
            speaker, text = label[1], text[label.end() :]
        numbered, rest = split_numbered_speaker(text)
        speaker = speaker if rest == text else numbered
        yield Utterance(text_drafts(rest, speaker), start, end)
