import random
import re

import numpy as np
import pytest

from speechseg.evaluation import alignment
from speechseg.evaluation.alignment import align_words


def recognised(words, chance, vocabulary):
    """`words` with single errors, and now and then a passage dropped or added."""
    heard, skip = [], 0
    for word in words:
        roll = chance.random()
        skip = chance.randint(20, 90) if roll < 0.004 else skip - 1
        if skip <= 0 and roll > 0.06:
            heard.append(word if roll > 0.16 else chance.choice(vocabulary))
        if roll > 0.95:
            heard += chance.choices(vocabulary, k=chance.randint(20, 90) if roll > 0.996 else 1)
    return heard


def test_alignments_are_sclites_ties_included(sctk, tmp_path):
    chance, vocabulary = random.Random(2), [f"w{n}" for n in range(60)]
    cases = [[chance.choices(letters, k=chance.randint(1, 12)) for letters in ("abc", "abcd")] for _ in range(200)]
    for _ in range(3):
        words = chance.choices(vocabulary, k=700)
        cases.append([words, recognised(words, chance, vocabulary)])
    for side, name in enumerate(("ref", "hyp")):
        (tmp_path / name).write_text("".join(f"{' '.join(case[side])} (s_{n})\n" for n, case in enumerate(cases)))
    sgml = sctk(
        "sclite", "-r", tmp_path / "ref", "trn", "-h", tmp_path / "hyp", "trn", "-i", "rm", "-o", "sgml", "stdout"
    )
    paths = re.findall(r'<PATH id="\(s_(\d+)\)"[^>]*>\n(.*)\n', sgml)
    assert len(paths) == len(cases)
    for number, path in paths:
        steps = [step[0] for step in path.split(":")]
        spans = [[0, 0]]
        for step in steps:
            at = spans[-1][1] + (step != "D")
            if step == "I":
                spans[-1][1] = at
            else:
                spans.append([at, at])
        ours = align_words(*cases[int(number)])
        assert np.column_stack([ours.first, ours.last]).tolist() == spans
        assert [ours.substitutions, ours.deletions, ours.insertions] == [steps.count(kind) for kind in "SDI"]


def test_the_band_finds_what_the_full_search_finds(monkeypatch):
    chance, vocabulary = random.Random(3), [f"w{n}" for n in range(300)]
    words = chance.choices(vocabulary, k=3000)
    heard = recognised(words, chance, vocabulary)
    banded = align_words(words, heard)
    monkeypatch.setattr(alignment, "_band", lambda ref, hyp: ([0] * (len(ref) + 1), [len(hyp)] * (len(ref) + 1)))
    full = align_words(words, heard)
    assert np.array_equal(banded.first, full.first)
    assert np.array_equal(banded.last, full.last)


def test_the_band_stays_narrow_on_unrelated_words():
    low, high = alignment._band(list(range(5000)), list(range(5000, 10000)))
    assert max(np.subtract(high, low)) < 1100


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors"), [("", "", (0, 0)), ("a b", "", (2, 0)), ("", "a b", (0, 2))]
)
def test_an_empty_side(reference, hypothesis, errors):
    result = align_words(reference.split(), hypothesis.split())
    assert (result.deletions, result.insertions) == errors
    assert (result.first[0], result.last[-1]) == (0, len(hypothesis.split()))


def test_case_and_marks_are_not_errors():
    assert align_words(['"Ready?"', "Don’t,"], ["ready", "don't"]).errors == 0
