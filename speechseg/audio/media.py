"""Decoding m4a, video and the rest of FFmpeg's formats with PyAV (the `media` extra)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from speechseg.audio.source import BLOCK_FRAMES, AudioSource, Samples
from speechseg.errors import InputError, MissingExtraError

# Playlists (HLS, concat) are left out: they name other files and addresses, which opening them would fetch.
CONTAINERS = "mov,matroska,avi,asf,flv,mpeg,mpegts,aac,ac3,eac3,amr,ogg,mp3,wav,flac,caf,wv,ape,nistsphere"
# How those containers start, so that a file that is no audio at all is not blamed on a missing extra.
SIGNATURES = (b"ftyp", b"moov", b"mdat", b"\x1aE\xdf\xa3", b"AVI ", b"0&\xb2u", b"FLV", b"#!AMR", b"OggS", b"NIST_1A")
SYNC_WORDS = (b"\xff\xf1", b"\xff\xf9", b"\x0bw", b"\x00\x00\x01\xba", b"G@", b"wvpk", b"MAC ")
# A lossy decoder needs some earlier frames before its output is right.
RUN_UP = 1.0


@dataclass(frozen=True, eq=False)
class MediaSource(AudioSource):
    path: str

    @classmethod
    def of(cls, path: str, name: str, head: bytes) -> MediaSource:
        """`head` is the file's first bytes."""
        try:
            import av  # noqa: F401
        except ImportError:
            if any(signature in head for signature in SIGNATURES) or head.startswith(SYNC_WORDS):
                raise MissingExtraError(f"{name}: reading this kind of audio or video", "media") from None
            raise InputError("not audio in a known format", name) from None
        with _open(path, name, "not audio in a known format") as container:
            frame = next(container.decode(audio=0), None) if container.streams.audio else None
            if frame is None:
                raise InputError("the file has no audio track", name)
            return cls(name, frame.sample_rate, len(frame.layout.channels), None, path)

    def blocks(self, first: int) -> Iterator[Samples]:
        import av

        with _open(self.path, self.name, "the audio is damaged") as container:
            stream = container.streams.audio[0]
            origin = stream.start_time or 0
            seeking = first / self.rate > RUN_UP
            if seeking:
                container.seek(origin + int((first / self.rate - RUN_UP) / stream.time_base), stream=stream)
            converter = av.AudioResampler("fltp", f"{self.channels}c", self.rate)
            skip: int | None = None if seeking else first
            parts, held = [], 0
            for frame in container.decode(stream):
                if skip is None:
                    skip = first - round(((frame.pts or 0) - origin) * stream.time_base * self.rate)
                if skip < 0:
                    # The container could not seek that far back.
                    parts.append(np.zeros((-skip, self.channels), np.float32))
                    skip = 0
                for converted in converter.resample(frame):
                    parts.append(converted.to_ndarray().T[skip:])
                    skip = max(skip - converted.samples, 0)
                    held += len(parts[-1])
                if held >= BLOCK_FRAMES:
                    yield np.concatenate(parts)
                    parts, held = [], 0
            if held:
                yield np.concatenate(parts)


@contextmanager
def _open(path: str, name: str, fault: str) -> Iterator[Any]:
    import av

    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
    try:
        # An absolute path cannot be taken for a URL.
        with av.open(str(Path(path).absolute()), options=options, metadata_errors="ignore") as container:
            yield container
    except (av.FFmpegError, ValueError):
        raise InputError(fault, name) from None
