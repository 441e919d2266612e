"""The input formats, and how a file's format is found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from speechseg.errors import UsageError
from speechseg.formats.read import choi, ctm, kaldi, rttm, text
from speechseg.formats.read.assemble import Result
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.source import Source


@dataclass(frozen=True)
class Format:
    matches: Callable[[Source], bool]
    read: Callable[[Source, ReadOptions], Iterator[Result]]
    suffixes: tuple[str, ...] = ()


# In the order in which they are tried.
READERS = {
    "kaldi": Format(kaldi.matches, kaldi.read),
    "rttm": Format(rttm.matches, rttm.read, (".rttm",)),
    "ctm": Format(ctm.matches, ctm.read, (".ctm",)),
    "choi": Format(choi.matches, choi.read),
    "text": Format(lambda source: False, text.read),
}


def named(name: str) -> Format:
    if name.lower() not in READERS:
        raise UsageError(f'unknown input format "{name}"; choose from {", ".join(sorted(READERS))}')
    return READERS[name.lower()]


def detect(source: Source) -> str:
    """The format that the content matches.

    The extension only settles doubts: it chooses between formats that both match, and a file that is named as a format
    but matches none gets that format's error message, where reading it as prose would hide the damage.
    """
    by_name = [name for name, format in READERS.items() if source.suffix in format.suffixes]
    found = next((name for name in [*by_name, *READERS] if READERS[name].matches(source)), None)
    return found or (by_name[0] if by_name and source.head_lines else "text")
