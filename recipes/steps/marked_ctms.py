"""Data directories from a corpus of SET.ctm, with its sentence ends marked, and perhaps SET.phones.ctm and audio/."""

import glob
from itertools import chain
from pathlib import Path

from speechseg import InputError, read_all
from steps.datadir import Recording, write_data_dir

# Lossless forms come first.
AUDIO_SUFFIXES = (".wav", ".flac", ".sph", ".opus", ".ogg", ".mp3", ".m4a")


def prepare(root: Path, with_audio: bool) -> None:
    for name in ("train", "dev", "test"):
        if not (words := _plain_or_gzipped(root / f"{name}.ctm")):
            raise InputError(f"holds no {name}.ctm or {name}.ctm.gz", root)
        found = list(read_all(words, phones=_plain_or_gzipped(root / f"{name}.phones.ctm")))
        audio = {
            (one.recording, channel or "A"): _audio_of(one.recording, root / "audio")
            for one in (found if with_audio else ())
            for channel in one.channels()
        }
        write_data_dir(
            Path("data", name), [Recording(one.recording, one.words, phones=one.phones) for one in found], audio
        )


def _plain_or_gzipped(path: Path) -> Path | None:
    return next((file for file in (path, Path(f"{path}.gz")) if file.exists()), None)


def _audio_of(recording: str, folder: Path) -> Path:
    usual = (folder / f"{recording}{suffix}" for suffix in AUDIO_SUFFIXES)
    if file := next(
        (file for file in chain(usual, folder.glob(f"{glob.escape(recording)}.*")) if file.is_file()), None
    ):
        return file
    raise InputError(f"no audio for {recording}: expected a file such as {recording}.wav", folder)
