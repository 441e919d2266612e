"""fingerprint PATH...: print a digest that changes when a file at or below the paths does.

Audio and other large files count by size and time, and a wav.scp with the files that it names. Logs and hidden files
do not count.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

LARGEST_READ = 1 << 28
MEDIA = (".wav", ".flac", ".sph", ".mp3", ".opus", ".ogg", ".m4a", ".mp4", ".avi", ".ark")


def fingerprint(*paths: str) -> str:
    digest = hashlib.sha256()
    for file in (file for path in paths if path for file in _files(Path(path))):
        digest.update(ascii((str(file), _state(file))).encode())
        if file.name == "wav.scp" and file.is_file():
            entries = ("".join(line.split(None, 1)[1:]).strip() for line in os.fsdecode(file.read_bytes()).split("\n"))
            digest.update(ascii([_state(Path(entry), read=False) for entry in entries if entry]).encode())
    return digest.hexdigest()[:32]


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name != "log" and not name.startswith("."))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _state(file: Path, read: bool = True) -> object:
    try:
        status = file.stat()
        if read and file.is_file() and file.suffix.lower() not in MEDIA and status.st_size <= LARGEST_READ:
            return hashlib.sha256(file.read_bytes()).hexdigest()
        return status.st_size, status.st_mtime_ns
    except (OSError, ValueError):
        return None


if __name__ == "__main__":
    print(fingerprint(*sys.argv[1:]))
