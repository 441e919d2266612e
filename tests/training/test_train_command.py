"""`speechseg train`, on the demo recording cut in two."""

import json
from pathlib import Path

import pytest

from speechseg.cli import run
from speechseg.formats.read import read_text
from speechseg.models import load_model

DATA = Path(__file__).parents[2] / "data"
ROWS = [line.split()[:5] for line in (DATA / "demo.ref.ctm").read_text().splitlines()]
ENDS = [at for at, row in enumerate(ROWS) if row[4][-1] in ".?"]
CUT = ENDS[len(ENDS) * 2 // 3] + 1


def write_ctm(path, rows, spell=str):
    path.write_text("".join(f"{' '.join(row[:4])} {spell(row[4])}\n" for row in rows))
    return path


def bare(word):
    return word.rstrip(".?")


@pytest.fixture
def train(tmp_path, capsys, monkeypatch):
    """Runs the command in a folder that holds train.ctm and dev.ctm; gives its status and what it said."""
    monkeypatch.chdir(tmp_path)
    write_ctm(tmp_path / "train.ctm", ROWS[:CUT])
    write_ctm(tmp_path / "dev.ctm", ROWS[CUT:])

    def call(method, *flags, data="train.ctm", dev="dev.ctm", output="model"):
        status = run(["train", data, "--dev", dev, "--method", method, "-o", output, *map(str, flags)])
        return status, capsys.readouterr().err

    return call


def manifest(folder="model"):
    return json.loads(Path(folder, "manifest.json").read_text())


def test_the_dev_score_is_what_segment_and_score_then_give(train, capsys):
    status, said = train("maxent", "--language", "en-GB")
    assert status == 0 and "training set: recordings 1" in said
    described = manifest()
    assert (described["method"], described["language"]) == ("maxent", "en")
    assert described["training"]["files"] == ["train.ctm"] and described["training"]["words"] == CUT
    assert described["training"]["statements"] + described["training"]["questions"] == ENDS.index(CUT - 1) + 1

    assert run(["segment", "dev.ctm", "--marks", "ignore", "--model", "model", "--no-topics", "-o", "dev.jsonl"]) == 0
    found, count = set(), CUT - 1
    for sentence in json.loads(Path("dev.jsonl").read_text())["sentences"][:-1]:
        found.add(count := count + len(sentence["words"]))
    true = {end for end in ENDS[:-1] if end >= CUT}
    assert described["dev"]["f1"] == pytest.approx(200 * len(found & true) / (len(found) + len(true)), abs=0.01)
    assert described["dev"]["f1"] > 60


def test_a_seed_gives_the_same_directory(train):
    for output in "ab":
        assert train("boosting", "--seed", 7, output=output)[0] == 0
    assert manifest("a") == manifest("b") and manifest("a")["files"]


def test_audio_and_topics_are_learnt_and_groups_switch_off(train):
    flags = ("--audio", DATA, "--topics", DATA / "demo.topics.tsv", "--without", "energy,lexical")
    assert train("maxent", *flags)[0] == 0
    model = load_model("model")
    assert {"pitch_slope", "silence"} <= model.method.columns and "energy_fall" not in model.method.columns
    assert model.topic_prior["trained_on"]["recordings"] == 1
    assert manifest()["features"]["groups"] == ["tags", "pause", "pitch", "duration", "turns"]


def test_phones_give_the_vowel_without_audio(train):
    phones = DATA / "demo.phones.ctm"
    assert train("maxent", "--phones", phones, "--dev-phones", phones)[0] == 0
    assert "vowel_stretch" in load_model("model").method.columns


def test_audio_that_goes_unused_is_said(train):
    status, said = train("pause", "--audio", DATA)
    assert status == 0 and "--audio was not used" in said


def test_a_recognisers_words_take_their_ends_from_the_reference(train):
    heard = [[*row[:4], "um" if at % 7 == 0 else bare(row[4])] for at, row in enumerate(ROWS)]
    heard[5][4] += "."
    for name, rows, true in ("one", heard[:CUT], ROWS[:CUT]), ("two", heard[CUT:], ROWS[CUT:]):
        write_ctm(Path(f"{name}.ctm"), [[name, *row[1:]] for row in rows])
        Path(f"{name}.txt").write_text(" ".join(row[4] for row in true))
    sets = {"data": "one.ctm", "dev": "two.ctm"}
    assert train("pause", "--reference", "one.txt", "--reference", "two.txt", **sets)[0] == 0
    assert train("pause", output="true")[0] == 0
    assert manifest()["settings"] == manifest("true")["settings"]

    status, said = train("pause", "--reference", "one.txt", **sets)
    assert status == 1 and "no reference for the recording two" in said
    Path("two.txt").write_text("Quite another talk. " * 50)
    status, said = train("pause", "--reference", "one.txt", "--reference", "two.txt", **sets)
    assert status == 1 and "are they the same recording?" in said


def test_trained_parts_are_reused_and_credited(train):
    assert train("maxent", output="first")[0] == 0
    status, said = train("combine", "--part", "first", "--part", "pause")
    assert status == 0 and "training the pause part" in said and "training the maxent part" not in said
    assert manifest("model/1-maxent")["files"] == manifest("first")["files"]
    assert manifest()["made_from"] == [{"method": "maxent", "training": manifest("first")["training"]}]
    status, said = train("combine", "--part", "first", "--part", "svm", "--without", "pause")
    assert status == 2 and "whose feature group is switched off" in said


def test_extra_text_and_an_arpa_file_reach_the_language_model(train):
    Path("more.txt").write_text("Zebras graze. Do zebras graze? " * 5)
    assert train("helm", "--text", "more.txt", "--order", 2)[0] == 0
    [arpa] = Path("model").glob("*.arpa*")
    assert train("helm", "--arpa", arpa, output="again")[0] == 0
    assert manifest("again")["dev"] == manifest()["dev"]
    assert "zebras" in read_text(arpa) and "ngram 3" not in read_text(arpa)
    Path("bad.arpa").write_text("\\data\\\nngram 1=1\n\n\\1-grams:\nx y\n\\end\\\n")
    status, said = train("helm", "--arpa", "bad.arpa")
    assert status == 1 and "error: bad.arpa:" in said


def test_a_dev_set_that_repeats_the_training_data_is_said(train):
    status, said = train("pause", dev="train.ctm")
    assert status == 0 and "the dev set repeats training data (demo)" in said


def test_a_recording_with_no_marks_is_left_out(train):
    write_ctm(Path("train.ctm"), [*ROWS[:CUT], *(["bare", *row[1:4], bare(row[4])] for row in ROWS)])
    status, said = train("pause")
    assert status == 0 and "bare has no sentence ends, and was left out" in said
    assert manifest()["training"]["words"] == CUT


@pytest.mark.parametrize("side", ["train.ctm", "dev.ctm"])
@pytest.mark.parametrize(
    ("spell", "message"),
    [(bare, ".ctm: no sentence ends: no word has a final mark"), (lambda _: "yes?", "single class")],
)
def test_data_with_one_class_is_refused(train, side, spell, message):
    write_ctm(Path(side), ROWS[:80], spell)
    status, said = train("maxent")
    assert status == 1 and message in said and not Path("model").exists()


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        (["lstm"], 2, "no sentence method"),
        (["maxent", "--without", "colour"], 2, 'no feature group "colour"'),
        (["maxent", "--without", "lexical,tags,pause,pitch", "--without", "duration,energy,turns"], 2, "nothing to"),
        (["maxent", "--order", "4"], 2, "--order is for"),
        (["combine", "--part", "svm", "--part", "crf", "--text", "dev.ctm"], 2, "--text is for"),
        (["maxent", "--viterbi"], 2, "--viterbi is for"),
        (["maxent", "--part", "svm"], 2, "has no parts"),
        (["hybrid", "--part", "nowhere"], 2, "neither a model directory nor"),
        (["maxent", "--adapt", "bundled"], 2, "--adapt is for"),
        (["neural", "--adapt", "nowhere"], 1, "nowhere: no such model directory"),
        (["maxent", "--language", "French"], 2, "ISO 639-1"),
        (["maxent", "--ends", "stated"], 1, "no RTTM SU rows"),
        (["maxent", "--dev", "dev.ctm"], 1, "the recording demo is also in"),
        (["maxent", "-o", "."], 1, "not a model to replace"),
    ],
)
def test_a_wrong_call_is_refused_before_any_training(train, call, status, message):
    found, said = train(*call)
    assert found == status and message in said
    assert len(said.splitlines()) == 1 and not Path("model").exists()
