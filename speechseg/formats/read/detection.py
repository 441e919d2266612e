"""The input formats, and how a file's format is found."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from speechseg.errors import InputError, UsageError
from speechseg.formats.read.assembly.assemble import Result, Unparsed
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.readers import (
    choi,
    conllu,
    ctm,
    json_file,
    kaldi,
    rttm,
    srt,
    stamped_text,
    stm,
    text,
    textgrid,
    timed_text,
    vtt,
    word_table,
)


def always(source: InputFile) -> bool:
    return True


def never(source: InputFile) -> bool:
    return False


@dataclass(frozen=True)
class Reader:
    matches: Callable[[InputFile], bool]
    read: Callable[[InputFile, ReadOptions], Iterator[Result | Unparsed]]
    suffixes: tuple[str, ...] = ()
    names_recordings: Callable[[InputFile], bool] = never
    """Whether the file may hold any number of recordings, which the reader yields one at a time."""


# In the order in which they are tried.
READERS = {
    "kaldi": Reader(kaldi.matches, kaldi.read, (), always),
    "json": Reader(json_file.matches, json_file.read, (".json", ".jsonl"), json_file.names_recordings),
    "textgrid": Reader(textgrid.matches, textgrid.read, (".textgrid",)),
    "vtt": Reader(vtt.matches, vtt.read, (".vtt",)),
    "srt": Reader(srt.matches, srt.read, (".srt",)),
    "timed-text": Reader(timed_text.matches, timed_text.read, (), always),
    "conllu": Reader(conllu.matches, conllu.read, (".conllu",)),
    "table": Reader(word_table.matches, word_table.read, (".nlp",)),
    "rttm": Reader(rttm.matches, rttm.read, (".rttm",), always),
    "ctm": Reader(ctm.matches, ctm.read, (".ctm",), always),
    "stm": Reader(stm.matches, stm.read, (".stm",), always),
    "stamped-text": Reader(stamped_text.matches, stamped_text.read, (".sbv",)),
    "choi": Reader(choi.matches, choi.read),
    "text": Reader(never, text.read),
}
# Other names that people know these formats by.
_ALIASES = {"jsonl": "json", "lhotse": "json", "whisper": "json", "nlp": "table", "csv": "table", "tsv": "table"}
# Formats that are not read, and whose markup must not pass for words.
_CONVERT = "convert it first, as with `ffmpeg -i FILE out.srt`"
_UNREAD = (
    (r"\[Script Info\]", f"is an ASS or SSA subtitle file; {_CONVERT}"),
    (r"Scenarist_SCC|<SAMI>", f"is an SCC or SAMI caption file; {_CONVERT}"),
    (r"<\?xml |<!doctype |<(?:html|tt|timedtext)[ >]", "is XML or HTML; export it as SRT, WebVTT, TextGrid or text"),
)


def checked_name(name: str) -> str:
    if (known := _ALIASES.get(name.lower(), name.lower())) not in READERS:
        raise UsageError(f'unknown input format "{name}"; choose from {", ".join(sorted(READERS))}')
    return known


def detect(source: InputFile) -> str:
    """The format that the content matches.

    A file that is named as a format but matches none gets that format's error message, since reading it as prose
    would hide the damage.
    """
    found = next((name for name, format in READERS.items() if format.matches(source)), None)
    named = (name for name, format in READERS.items() if source.suffix in format.suffixes)
    for pattern, cause in () if found else _UNREAD:
        if re.match(pattern, source.head.lstrip(), re.IGNORECASE):
            raise InputError(cause, source.name)
    return found or next(named, "text")
