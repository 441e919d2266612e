import json

import pytest

from speechseg.cli import run

BREAK = "==========\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def score(tmp_path, capsys):
    """Writes the files, runs a command line, and returns its JSON, or else its exit status and message."""

    def call(command, **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text, "utf8")
        status = run(["score", *command.split(), "--format", "json"])
        out, err = capsys.readouterr()
        return (status, err.strip()) if status else json.loads(out)

    return call


def ctm(text, recording="call", channel="A", start=0):
    return "".join(f"{recording} {channel} {start + at} 0.8 {word}\n" for at, word in enumerate(text.split()))


def result(sentences, topics=(), recording="call", timed=True):
    """Our JSON Lines, with a word a second. A sentence is its words, or them and more keys."""
    stored, at = [], 0
    for sentence in sentences:
        text, extra = (sentence, {}) if isinstance(sentence, str) else sentence
        times = [{"start": n, "end": n + 0.8} if timed else {} for n in range(at, at + len(text.split()))]
        words = [{"text": word, **time} for word, time in zip(text.split(), times, strict=True)]
        span = {"start": words[0].get("start"), "end": words[-1].get("end")}
        stored.append({"text": text, "type": "statement", "words": words, **span, **extra})
        at += len(words)
    listed = [{"first_sentence": first, "title": ""} for first in topics]
    return json.dumps({"version": 1, "recording": recording, "sentences": stored, "topics": listed}) + "\n"


def outcome(rates):
    return rates["hits"], rates["misses"], rates["false_alarms"]


def test_text_is_a_reference_for_a_recognisers_different_words(score):
    hypothesis = result(["doctor ray left at nine", ("is uh he back", {"type": "question"}), "no", "not yet"])
    summary = score(
        "sentences ref.txt hyp.jsonl", ref_txt="Dr. Ray left at 9. Is he back? No, not yet.", hyp_jsonl=hypothesis
    )
    pooled = summary["pooled"]
    assert outcome(pooled) == (2, 0, 1)
    assert outcome(pooled["kinds"]["question"]) == (1, 0, 0)
    assert outcome(pooled["kinds"]["comma"]) == (0, 1, 0)
    assert pooled["word_error_rate"] == pytest.approx(3 / 11)
    assert "sclite" in summary["settings"]["rule"]


def test_commas_that_the_model_added_count(score):
    words = [{"text": "no", "display": "No,"}, {"text": "thanks", "display": "thanks."}]
    summary = score("sentences r.txt h.jsonl", r_txt="No, thanks.", h_jsonl=result([("no thanks", {"words": words})]))
    assert outcome(summary["pooled"]["kinds"]["comma"]) == (1, 0, 0)


def test_commas_are_not_scored_against_a_reference_without_any(score):
    summary = score("sentences r.ctm h.ctm", r_ctm=ctm("no thanks. bye"), h_ctm=ctm("no, thanks. bye"))
    assert list(summary["pooled"]["kinds"]) == ["statement"]


def test_a_cut_made_for_a_length_limit_is_not_an_end(score):
    hypothesis = result([("we left", {"complete": False}), "early", "it rained"])
    summary = score("sentences r.ctm h.jsonl", r_ctm=ctm("we left early. it rained."), h_jsonl=hypothesis)
    assert outcome(summary["pooled"]) == (1, 0, 0)


def test_counts_are_pooled_over_recordings_and_channels(score):
    reference = ctm("yes. no. well. so.") + ctm("we left. it rained.", channel="B") + ctm("go. stay.", "other")
    hypothesis = (
        ctm("go stay", "other") + ctm("we. left it rained", channel="b") + ctm("yes. no. well. so", channel="a")
    )
    summary = score("sentences r.ctm h.ctm", r_ctm=reference, h_ctm=hypothesis)
    assert {name: outcome(rates) for name, rates in summary["recordings"].items()} == {
        "call": (3, 1, 1),
        "other": (0, 1, 0),
    }
    assert summary["pooled"]["f1"] == pytest.approx(6 / 9)


def test_channels_are_merged_for_a_reference_that_has_none(score):
    hypothesis = ctm("we left. it rained.") + ctm("you did?", channel="B", start=1)
    summary = score("sentences r.txt h.ctm", r_txt="We left. You did? It rained.", h_ctm=hypothesis)
    assert outcome(summary["pooled"]) == (2, 0, 0)


def test_utterances_can_be_the_reference(score):
    stm = "call A ann 0 2 we left\ncall A ann 2 5 it was late\n"
    summary = score("sentences r.stm h.ctm --ends utterances", r_stm=stm, h_ctm=ctm("we left. it. was late"))
    assert outcome(summary["pooled"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "message"),
    [
        (ctm("a. b") + ctm("c. d", "hard"), ctm("a. b"), "h.ctm: lacks the recording hard"),
        (ctm("a. b"), ctm("a. b") + ctm("c. d", "extra"), "r.ctm: lacks the recording extra"),
        (ctm("a. b", "r"), ctm("a. b", "h"), "h.ctm: lacks the recording r"),
        (ctm("a. b") + ctm("c. d", channel="B"), ctm("a. b"), "h.ctm: lacks channel B of call"),
    ],
)
@pytest.mark.parametrize("flag", ["", "--uem all.uem"])
def test_whatever_one_side_lacks_is_named(score, reference, hypothesis, message, flag):
    status, said = score(f"sentences r.ctm h.ctm {flag}", r_ctm=reference, h_ctm=hypothesis, all_uem="call A 0 9\n")
    assert status == 1
    assert message in said


def test_a_recording_with_no_words_misses_everything(score):
    summary = score("sentences r.ctm h.jsonl", r_ctm=ctm("yes. no. so."), h_jsonl=result([]))
    assert outcome(summary["pooled"]) == (0, 2, 0)


def test_an_empty_reference_is_not_a_perfect_score(score):
    status, said = score("sentences r.jsonl r.jsonl", r_jsonl=result([]))
    assert status == 1
    assert "r.jsonl: has no words" in said


def test_a_clearly_better_system_is_significant(score):
    names = [f"call{n}" for n in range(12)]
    good, poor = ("".join(ctm(text, name) for name in names) for text in ("we left. so. yes", "we. left so. yes"))
    summary = score("sentences r.ctm good.ctm --against poor.ctm", r_ctm=good, good_ctm=good, poor_ctm=poor)
    test = summary["against"]["tests"]["f1"]
    assert (summary["settings"]["resampled"], test["difference"]) == ("recordings", 0.5)
    assert test["p_value"] < 0.01


def test_one_long_recording_has_an_interval_round_its_score(score):
    true, found = (" ".join(f"w{n}" + "." * (n % step == 0) for n in range(1, 1300)) for step in (7, 21))
    summary = score("sentences r.ctm h.ctm", r_ctm=ctm(true), h_ctm=ctm(found))
    low, high = summary["intervals"]["f1"]
    assert low < summary["pooled"]["f1"] < high


def test_the_curve_needs_posteriors(score):
    words = [{"text": text, "posteriors": [p, 0.05]} for text, p in zip("abc", (0.6, 0.2, 0.9), strict=True)]
    summary = score(
        "sentences r.ctm h.jsonl --curve", r_ctm=ctm("yes. b c"), h_jsonl=result([("a b c", {"words": words})])
    )
    points = {point["threshold"]: (point["precision"], point["recall"]) for point in summary["curve"]}
    assert (points[0.1], points[0.5], points[0.9]) == ((0.5, 1), (1, 1), (0, 0))
    assert score("sentences r.ctm h.jsonl --curve --against r.ctm")["against"]["f1"] == 1
    assert "--posteriors" in score("sentences r.ctm r.ctm --curve")[1]


@pytest.mark.parametrize(("case", "counts", "error"), [("24", (13, 5, 5), "55.56%"), ("_greg", (16, 7, 9), "69.57%")])
def test_nists_own_md_eval_cases(shared, capsys, case, counts, error):
    stem = shared / "formats" / "rttm" / f"sctk_md_test{case}"
    arguments = ["score", "sentences", f"{stem}.ref.rttm", f"{stem}.sys.rttm", "--uem", f"{stem}.uem"]
    assert run([*arguments, "--format", "json"]) == run(arguments) == 0
    stored, _, ends, *_ = capsys.readouterr().out.splitlines()
    assert outcome(json.loads(stored)["pooled"]) == counts
    assert ends.endswith(error)


def test_a_uem_limits_any_timed_pair(score):
    files = {
        "r_ctm": ctm("we left. it rained. so we stayed."),
        "h_jsonl": result(["we left", "it rained so", "we stayed"]),
    }
    assert outcome(score("sentences r.ctm h.jsonl --uem a.uem", a_uem="call A 0 99\n", **files)["pooled"]) == (2, 1, 1)
    assert outcome(score("sentences r.ctm h.jsonl --uem a.uem", a_uem="wav/call.sph A 0 2\n")["pooled"]) == (1, 0, 0)


def choi(*sizes):
    return BREAK + "".join("some words here\n" * size + BREAK for size in sizes)


def test_choi_files_are_scored_in_sentences(score):
    summary = score("topics r.ref h.ref", r_ref=choi(4, 4), h_ref=choi(5, 3))
    assert (summary["settings"]["unit"], summary["recordings"]["r"]["window"]) == ("sentences", 2)
    mean = summary["mean"]
    assert (mean["pk"], mean["no_boundary"]["pk"], mean["evenly_spaced"]["pk"]) == (2 / 6, 2 / 6, 0)


def test_topics_over_other_sentences_are_placed_by_their_words(score):
    reference = BREAK + "a b\nc d\n" + BREAK + "e f\ng h\n" + BREAK
    hypothesis = result(["a", "b c", "um d", "e f g h"], [0, 3], timed=False)
    for unit in ("sentences", "words"):
        assert score(f"topics r.ref h.jsonl --unit {unit}", r_ref=reference, h_jsonl=hypothesis)["mean"]["pk"] == 0


@pytest.mark.parametrize(
    ("flags", "unit", "window", "pk"),
    [
        ("", "words", 4, 4 / 12),
        ("--unit sentences", "sentences", 2, 2 / 6),
        ("--unit seconds --window 3", "seconds", 3, 4 / 12.8),
    ],
)
def test_a_table_is_scored_in_each_unit(score, flags, unit, window, pk):
    table = "recording\tstart\ttitle\ncall\t0\tone\ncall\t8\ttwo\n"
    summary = score(f"topics r.tsv h.jsonl {flags}", r_tsv=table, h_jsonl=result(["a b"] * 8, [0, 5]))
    assert (summary["settings"]["unit"], summary["recordings"]["call"]["window"]) == (unit, window)
    assert summary["mean"]["pk"] == pytest.approx(pk)


def test_two_tables_count_in_seconds_or_in_a_transcripts_words(score):
    files = {name: f"recording\tstart\ttitle\ncall\t0\t\ncall\t{at}\t\n" for name, at in (("r_tsv", 8), ("h_tsv", 10))}
    assert score("topics r.tsv h.tsv", **files)["mean"]["pk"] == pytest.approx(4 / 12)
    assert score("topics r.tsv h.tsv --transcript w.ctm", w_ctm=ctm("a " * 20))["mean"]["pk"] == pytest.approx(4 / 15)
    assert "--transcript" in score("topics r.tsv h.tsv --unit words")[1]


def test_topics_that_are_missing_are_an_error(score):
    reference = result(["a", "b"], [0, 1]) + result(["a", "b"], [0, 1], "hard")
    assert (
        "lacks the recording hard"
        in score("topics r.jsonl h.jsonl", r_jsonl=reference, h_jsonl=result(["a", "b"], [0]))[1]
    )
    assert "no topics for call" in score("topics r.jsonl h.jsonl", h_jsonl=result(["a", "b"]))[1]


def test_tables_state_their_settings_and_never_replace_an_input(score, tmp_path, capsys):
    score("topics r.ref r.ref", r_ref=choi(4, 4), h_ref=choi(2, 6))
    assert run(["score", "topics", "r.ref", "h.ref", "--per-recording", "--against", "r.ref"]) == 0
    table = capsys.readouterr().out
    assert table.splitlines()[1].split() == ["system", "0.667", "0.667", "2"]
    assert "Window: 2 sentences" in table
    assert run(["score", "topics", "r.ref", "h.ref", "-o", "h.ref"]) == 2
    assert (tmp_path / "h.ref").read_text() == choi(2, 6)
