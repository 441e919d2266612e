"""Decoding with soundfile (libsndfile), around its two faults with MP3."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import soundfile

from speechseg.audio.source import BLOCK_FRAMES, AudioSource, Samples
from speechseg.errors import InputError

ID3V1_BYTES = 128
# MP3 bit rates run from 8 to 320 kbit/s.
BIT_RATE_RANGE = 40


class _Sequential(soundfile.SoundFile):
    """soundfile seeks after each read of a seekable file. In an MP3 that costs the decoder its bit reservoir."""

    def seekable(self) -> bool:
        return False


class _Overstated(io.BufferedReader):
    """An MP3 file that claims to be far longer than it is.

    Without a Xing header, libsndfile guesses the length from the file's size and first bit rate, and stops there.
    Given a guess that cannot be too short, it stops where the data does.
    """

    def __init__(self, path: str) -> None:
        super().__init__(io.FileIO(path))
        self._claimed = Path(path).stat().st_size * BIT_RATE_RANGE

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return super().seek(self._claimed + offset) if whence == os.SEEK_END else super().seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        # The decoder looks for a tag at the end, and gives up seeking if it cannot read there.
        if self.tell() == self._claimed - ID3V1_BYTES:
            buffer[:] = bytes(len(buffer))
            return len(buffer)
        return super().readinto(buffer)


def _states_its_length(path: str) -> bool:
    """Whether an MP3's first frame, after any ID3v2 tag, is a Xing or Info header."""
    with Path(path).open("rb") as file:
        tag = file.read(10)
        size = sum(byte << 7 * (3 - place) for place, byte in enumerate(tag[6:]))
        file.seek(10 + size if tag.startswith(b"ID3") else 0)
        frame = file.read(48)
    return b"Xing" in frame or b"Info" in frame


@dataclass(frozen=True, eq=False)
class SoundFileSource(AudioSource):
    path: str
    headerless_mp3: bool

    @classmethod
    def of(cls, path: str, name: str) -> SoundFileSource | None:
        """None if libsndfile does not know the format."""
        try:
            with _open(path, False) as file:
                headerless = file.format == "MP3" and not _states_its_length(path)
                seconds = None if headerless or file.frames >= 2**62 else file.frames / file.samplerate
                return cls(name, file.samplerate, file.channels, seconds, path, headerless)
        except soundfile.SoundFileError:
            return None

    def blocks(self, first: int) -> Iterator[Samples]:
        try:
            with _open(self.path, self.headerless_mp3) as file:
                if first >= file.frames:
                    return
                skip = first - self._seek(file, first)
                while len(block := file.read(BLOCK_FRAMES, "float32", always_2d=True)):
                    if skip < len(block):
                        yield block[skip:]
                    skip = max(skip - len(block), 0)
        except (soundfile.SoundFileError, OSError) as error:
            raise InputError(f"the audio is damaged: {getattr(error, 'error_string', error)}", self.name) from None

    def _seek(self, file: soundfile.SoundFile, frame: int) -> int:
        """Where the file now stands. Some codecs, such as GSM 6.10, can only be read from the start."""
        return file.seek(frame) if frame and soundfile.SoundFile.seekable(file) else 0


@contextmanager
def _open(path: str, overstate: bool) -> Iterator[soundfile.SoundFile]:
    with ExitStack() as stack:
        # A descriptor, unlike a name, is judged by its content alone and may have any bytes in its path.
        raw = stack.enter_context(_Overstated(path) if overstate else io.FileIO(path))
        yield stack.enter_context(_Sequential(raw) if overstate else _Sequential(os.dup(raw.fileno())))
