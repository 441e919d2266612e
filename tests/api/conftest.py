from dataclasses import replace
from pathlib import Path

import pytest

import speechseg

DATA = Path(__file__).resolve().parents[2] / "data"


@pytest.fixture(scope="session")
def sets():
    """The demo as three recordings: train, dev and test."""
    demo = speechseg.read(DATA / "demo.ref.ctm")
    ends = [at + 1 for at, word in enumerate(demo.words) if word.text[-1] in ".?"]
    cuts = {"train": (0, ends[24]), "dev": (ends[24], ends[36]), "test": (ends[36], None)}
    return [replace(demo, recording=name, source=None, words=demo.words[a:b]) for name, (a, b) in cuts.items()]


@pytest.fixture(scope="session")
def features(sets):
    return [speechseg.extract_features(one, labels=True) for one in sets]
