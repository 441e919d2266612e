"""prepare.py CORPUS: LibriSpeech chapters as data directories, from SET.ctm, SET.phones.ctm and audio/CHAPTER.*."""

from pathlib import Path

from steps.datadir import Recording, write_data_dir
from steps.script import run

from speechseg.audio import find_audio
from speechseg.errors import InputError
from speechseg.formats.read import ReadOptions, read_transcripts


def main(corpus: str) -> None:
    root = Path(corpus)
    for name in ("train", "dev", "test"):
        if not (words := _plain_or_gzipped(root / f"{name}.ctm")):
            raise InputError(f"holds no {name}.ctm or {name}.ctm.gz", root)
        chapters = list(read_transcripts(words, ReadOptions(phones=_plain_or_gzipped(root / f"{name}.phones.ctm"))))
        audio = {
            (chapter.recording, channel or "A"): Path(link.location)
            for chapter in chapters
            for link in find_audio(chapter, root / "audio") or ()
            for channel in chapter.channels()
        }
        recordings = [Recording(chapter.recording, chapter.words, phones=chapter.phones) for chapter in chapters]
        write_data_dir(Path("data", name), recordings, audio)


def _plain_or_gzipped(path: Path) -> Path | None:
    return next((file for file in (path, Path(f"{path}.gz")) if file.exists()), None)


if __name__ == "__main__":
    run(main)
