"""The record of finished recordings from which an interrupted run goes on."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from speechseg.batch.job import Outcome
from speechseg.files import naming_failures

KEY_LENGTH = 32


def fingerprint(description: str, files: Iterable[Path] = ()) -> str:
    """A key that changes with the description, and with the size or modification time of any of the files."""
    digest = hashlib.sha256(ascii(description).encode())
    for path in files:
        with suppress(OSError):
            status = path.stat()
            digest.update(ascii((str(path.absolute()), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:KEY_LENGTH]


class Journal:
    """A line for each finished piece of input: its key, then its outcomes as JSON.

    Lines are only ever appended, which is safe on network file systems too. One that a kill left unfinished is dropped.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file: BinaryIO | None = None
        self._offsets: dict[str, int] = {}
        self._size = 0
        with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as earlier:
            for line in earlier:
                if line.endswith(b"\n"):
                    self._offsets[line[:KEY_LENGTH].decode("latin1")] = self._size
                    self._size += len(line)

    @property
    def inherited(self) -> bool:
        """Whether it holds an earlier run's work."""
        return bool(self._offsets)

    def get(self, key: str) -> list[Outcome] | None:
        """What an earlier run made of this piece; None if it is unknown or damaged."""
        if key not in self._offsets:
            return None
        with suppress(ValueError, TypeError, OSError), self.path.open("rb") as earlier:
            earlier.seek(self._offsets[key] + KEY_LENGTH)
            rows = json.loads(earlier.readline())
            return [Outcome(name, source, tuple(parts), tuple(warnings)) for name, source, parts, warnings in rows]
        return None

    def add(self, key: str, outcomes: Sequence[Outcome]) -> None:
        rows = [(outcome.recording, outcome.source, outcome.parts, outcome.warnings) for outcome in outcomes]
        with naming_failures(self.path):
            if self._file is None:
                self._file = self.path.open("ab")
                self._file.truncate(self._size)
            self._file.write(f"{key}{json.dumps(rows)}\n".encode())
            self._file.flush()

    def close(self, keep: bool) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
        if not keep:
            self.path.unlink(missing_ok=True)
