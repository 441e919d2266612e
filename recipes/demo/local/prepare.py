"""prepare.py DATA: the demo recording as a data directory, whole and cut into train, dev and test."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import soundfile
from steps.datadir import Recording, write_data_dir
from steps.script import run
from steps.user_files import read_topic_table

from speechseg import Phone, Transcript, Word, read

SHARES = {"train": 0.5, "dev": 0.7, "test": 1.0}
"""Where each part ends, as a share of the sentences."""
Timed = TypeVar("Timed", Word, Phone)


def main(data: str, *_: str) -> None:
    root = Path(data).resolve()
    demo = read(root / "demo.ref.ctm", phones=root / "demo.phones.ctm")
    topics = read_topic_table(root / "demo.topics.tsv")[demo.recording]
    _write("whole", Recording(demo.recording, demo.words, topics, demo.phones), root / "demo.opus")

    samples, rate = soundfile.read(root / "demo.opus")
    pauses = [*_pauses_between_sentences(demo), len(samples) / rate]
    edges = [0.0, *(pauses[round(share * len(pauses)) - 1] for share in SHARES.values())]
    for name, (start, end) in zip(SHARES, pairwise(edges), strict=True):
        audio = Path("data", name, f"{name}.wav").resolve()
        audio.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(audio, samples[round(start * rate) : round(end * rate)], rate)
        words, phones = _excerpt(demo.words, start, end), _excerpt(demo.phones, start, end)
        _write(name, Recording(name, words, phones=phones), audio)


def _pauses_between_sentences(demo: Transcript) -> list[float]:
    words = sorted(demo.words, key=lambda word: word.start or 0)
    return [((a.end or 0) + (b.start or 0)) / 2 for a, b in pairwise(words) if a.text[-1] in ".?"]


def _excerpt(items: tuple[Timed, ...], start: float, end: float) -> list[Timed]:
    inside = (item for item in items if start <= (item.start or 0) and (item.end or 0) <= end)
    return [replace(item, start=(item.start or 0) - start, end=(item.end or 0) - start) for item in inside]


def _write(name: str, recording: Recording, audio: Path) -> None:
    files = {(recording.name, word.channel or "A"): audio for word in recording.words}
    write_data_dir(Path("data", name), [recording], files)


if __name__ == "__main__":
    run(main)
