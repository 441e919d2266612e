"""The held-out sets, as transcripts whose words carry their reference marks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpora import end_of

from speechseg.audio import find_audio
from speechseg.evaluation.transfer import transfer_labels
from speechseg.formats.read import ReadOptions, read_transcripts
from speechseg.prosody.extract import extract
from speechseg.prosody.measure import measure
from speechseg.sentence.method import Example
from speechseg.transcript import Transcript, Word

RECOGNISERS = ("kaldi", "google", "amazon", "speechmatics")


def transcripts(corpora: Path, name: str, split: str) -> Iterator[Transcript]:
    """`name` is a corpus, or a recogniser for its output on Earnings-21."""
    if name in RECOGNISERS:
        return read_transcripts(corpora / "earnings21" / split / f"{name}.ctm.gz")
    found = read_transcripts(corpora / name / f"{split}.ctm.gz", ReadOptions())
    return (replace(transcript, language="fr") for transcript in found) if name == "rhapsodie" else found


def call_reference(corpora: Path, split: str, call: str) -> list[Word]:
    text = (corpora / "earnings21" / split / "reference" / f"{call}.txt").read_text("utf8")
    return [Word(word) for word in text.split()]


def ends_of(words: list[Word] | tuple[Word, ...]) -> np.ndarray:
    return np.array([end_of(word.text) for word in words], np.int8)


def examples(corpora: Path, name: str, split: str, with_audio: bool = False) -> list[Example]:
    made = []
    for transcript in transcripts(corpora, name, split):
        audio = find_audio(transcript, corpora / name / "audio") if with_audio else None
        for gaps in extract(transcript, measure(transcript, audio).tracks if audio else None):
            if name in RECOGNISERS:
                reference = call_reference(corpora, split, transcript.recording)
                labels = transfer_labels(reference, ends_of(reference), gaps.words)
            else:
                labels = ends_of(list(gaps.words))
            made.append(Example(gaps, labels, transcript.recording))
    return made
