"""An input as pieces of work."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from speechseg.errors import InputError
from speechseg.formats.read import ReadOptions, read_each
from speechseg.transcript import Transcript


@dataclass(frozen=True)
class Piece:
    result: Transcript | InputError
    recording: str | None
    source: str

    def read(self) -> Iterator[Transcript | InputError]:
        yield self.result


def split_input(path: Path, options: ReadOptions) -> Iterator[Piece]:
    for result in read_each(path, options):
        yield Piece(result, getattr(result, "recording", None), str(path))
