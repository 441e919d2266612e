"""Floors on the demo for the bundled model and topic prior."""

from dataclasses import replace
from pathlib import Path

import pytest

import speechseg
from speechseg.evaluation.windows import score_windows

DATA = Path(__file__).resolve().parents[2] / "data"


def f1(result):
    reference = speechseg.read(DATA / "demo.ref.ctm").words
    true = {at for at, word in enumerate(reference) if word.text[-1] in ".?!"}
    found, at = set(), -1
    for sentence in result.sentences:
        found.add(at := at + len(sentence.words))
    return 200 * len(true & found) / (len(true) + len(found))


@pytest.mark.parametrize(("given", "floor"), [("words", 78), ("times", 90), ("audio", 91)])
def test_the_bundled_model_finds_the_sentences(given, floor):
    demo = speechseg.read(DATA / "demo.ctm")
    if given == "words":
        demo = replace(demo, words=tuple(speechseg.Word(word.text) for word in demo.words))
    assert f1(speechseg.segment(demo, DATA / "demo.opus" if given == "audio" else None, topics=False)) >= floor


@pytest.mark.parametrize("count", [3, None])
def test_the_bundled_prior_finds_the_topics(count):
    """Evenly spaced boundaries have a Pk of 0.08, and none at all 0.40."""
    demo = speechseg.read(DATA / "demo.ctm")
    true = [float(row.split("\t")[1]) for row in (DATA / "demo.topics.tsv").read_text().splitlines()[1:]]
    found = [topic.start for topic in speechseg.segment(demo, num_topics=count).topics]
    reference, hypothesis = ([sum(w.end <= start + 0.01 for w in demo.words) for start in s] for s in (true, found))
    assert score_windows(reference, hypothesis, len(demo.words)).pk <= 0.05
