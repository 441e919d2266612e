"""Faults that users of similar tools have met, each checked through the whole chain."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest


def write(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return name


def whisper(*words, **extra):
    """A WhisperX result of one segment, from (text, start, end[, speaker]) rows."""
    rows = [dict(zip(("word", "start", "end", "speaker"), word, strict=False)) | extra for word in words]
    segment = {"start": words[0][1], "end": words[-1][2], "text": " ".join(word[0] for word in words), "words": rows}
    return write("talk.json", json.dumps({"segments": [segment]}))


def steady(text, speakers=None):
    rows = [(word, round(0.3 * place, 2), round(0.3 * place + 0.3, 2)) for place, word in enumerate(text.split())]
    return rows if speakers is None else [(*row, name) for row, name in zip(rows, speakers, strict=True)]


def test_ninety_words_without_a_pause_meet_the_limit_with_true_times(segment, ctm):
    text = "we walked along the river and past the old mill until we came to the bridge by the farm " * 5
    call = segment(ctm(text=text), "--max-chars", 80)
    assert [word["text"] for word in call.words] == text.split()
    for sentence in call.sentences:
        assert len(sentence["text"]) <= 80 and len(sentence["words"]) > 1
        assert (sentence["start"], sentence["end"]) == (sentence["words"][0]["start"], sentence["words"][-1]["end"])
        assert sentence["text"].endswith((".", "?")) == sentence.get("complete", True)


def test_the_marks_present_are_used_and_the_bare_stretch_is_still_split(segment):
    texts = segment(write("a.txt", "It rained. we left the bus was late We walked.")).texts
    assert (texts[0], texts[-1]) == ("It rained.", "We walked.")
    assert texts[1].startswith("We left")


def test_cues_are_not_sentences(segment):
    cues = "1\n00:00:01,000 --> 00:00:02,000\nthe ferry leaves\n\n"
    cues += "2\n00:00:02,100 --> 00:00:04,000\nat noon. Bring a coat.\n"
    assert segment(write("a.srt", cues)).texts == ["The ferry leaves at noon.", "Bring a coat."]


def test_an_untimed_word_stays_in_place_with_times_marked_as_estimates(segment):
    words = segment(whisper(("gate", 1.0, 1.4), ("47",), ("closed", 2.2, 2.6))).words
    assert [(word["text"], word.get("estimated", False)) for word in words] == [
        ("gate", False),
        ("47", True),
        ("closed", False),
    ]
    assert 1.4 <= words[1]["start"] < words[1]["end"] <= 2.2


@pytest.mark.parametrize(
    ("first", "second"),
    [("the shop was closed", "on monday we will try again"), ("we can leave now", "if it rains we take the car")],
)
@pytest.mark.parametrize("hidden", [0, 3.7])
def test_a_pause_hidden_in_a_word_ends_a_sentence(segment, first, second, hidden):
    *rows, (last, start, end) = steady(first)
    rows.append((last, start, end + hidden))
    rows += [(text, begin + end + hidden, stop + end + hidden) for text, begin, stop in steady(second)]
    assert (segment(whisper(*rows)).sentences[0]["words"][-1]["text"] == last) == bool(hidden)


def test_disordered_times_keep_the_order_warn_and_give_valid_spans(segment):
    call = segment(whisper(("we", 1.0, 1.3), ("are.", 1.6, 1.4), ("late", 1.2, 1.9), ("again", 1.9, 2.2)))
    assert [word["text"] for word in call.words] == ["we", "are.", "late", "again"]
    assert "warning" in call.err and "talk" in call.err
    assert all(span["start"] <= span["end"] for span in call.words + call.sentences)


def test_two_speakers_in_one_segment_are_two_sentences(segment):
    sentences = segment(whisper(*steady("ready almost", "AB"))).sentences
    assert [(s["speaker"], s["words"][0]["text"]) for s in sentences] == [("A", "ready"), ("B", "almost")]


def test_a_hesitation_makes_no_fragment(segment, ctm):
    assert segment(ctm(text="the | kettle is on", pause=0.7)).texts == ["The kettle is on."]
    limited = segment(ctm(text="the | kettle is on", pause=0.7), "--max-chars", 13)
    assert limited.texts == ["The kettle", "is on."]


@pytest.mark.parametrize("timed", [False, True])
def test_full_stops_that_end_nothing(segment, ctm, timed):
    text = "Prof. Okoye paid 3.50 at 9 a.m. today."
    assert segment(ctm(text=text) if timed else write("a.txt", text)).texts == [text]


@pytest.mark.parametrize("fifth", ["B", None])
def test_one_noisy_label_cuts_nothing_and_is_kept(segment, fifth):
    speakers = [*"AAAA", fifth, *"AAAA"]
    [sentence] = segment(whisper(*steady("we should send the final report before next friday", speakers))).sentences
    assert sentence["speaker"] == "A"
    assert [word.get("speaker") for word in sentence["words"]] == speakers


@pytest.mark.parametrize("form", ["ctm", "whisper", "text"])
def test_scripts_without_spaces(segment, ctm, form):
    text = "雨停了。我们走吧。"
    spaced = " ".join(text)
    path = (
        ctm(text=spaced) if form == "ctm" else whisper(*steady(spaced)) if form == "whisper" else write("a.txt", text)
    )
    assert segment(path).texts == ["雨停了。", "我们走吧。"]


@pytest.mark.parametrize("marks", ["keep", "hint", "ignore"])
def test_every_word_comes_out_once_unchanged_with_its_fields(segment, marks):
    rows = steady("Re-run (v2), 1,250 ml", "AABB")
    words = segment(whisper(*rows, score=0.25), "--marks", marks).words
    assert [(w["text"], w["start"], w["end"], w["speaker"], w["confidence"]) for w in words] == [
        (*row, 0.25) for row in rows
    ]


def textgrid(*labels, encoding="utf-8"):
    intervals = [f'{place}\n{place + 1}\n"{text}"\n' for place, text in enumerate(labels)]
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{len(labels)}\n<exists>\n1\n'
    tier = f'"IntervalTier"\n"words"\n0\n{len(labels)}\n{len(labels)}\n'
    return write("a.TextGrid", head + tier + "".join(intervals), encoding)


def test_a_quoted_two_line_label_is_read_whole_and_escaped_in_each_output(cli, segment):
    path = textgrid("our", '""R&D""\n<unk>', "budget", encoding="utf-16")
    assert " ".join(word["text"] for word in segment(path).words).split() == ["our", '"R&D"', "<unk>", "budget"]
    assert cli("segment", path, "-o", "b.vtt", "-o", "b.html").status == 0
    assert "R&amp;D" in Path("b.vtt").read_text() and "&lt;unk&gt;" in Path("b.vtt").read_text()
    assert "<unk>" not in Path("b.html").read_text()


def test_silence_markers_are_pauses_and_not_words(segment):
    words = segment(textgrid("yes", "sil", "<eps>", "", "indeed")).words
    assert [(word["text"], word["start"]) for word in words] == [("yes", 0), ("indeed", 4)]


OFFLINE = """
import sys
def refuse(event, arguments):
    if event.startswith("socket."):
        raise SystemExit(f"it used the network: {event}")
sys.addaudithook(refuse)
from speechseg.cli import run
assert run(["--help"]) == 0 and "numpy" not in sys.modules
assert run(["segment", sys.argv[1]]) == 0
heavy = {"torch", "scipy", "sklearn", "parselmouth", "soundfile", "joblib", "rich", "distributed"} & set(sys.modules)
assert not heavy, heavy
"""


def test_a_default_run_needs_no_network_and_no_heavy_library(cli, ctm):
    done = subprocess.run([sys.executable, "-c", OFFLINE, ctm()], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "ferry" in done.stdout.lower()


def test_thousands_of_rare_words_all_come_out_once(segment, ctm):
    rng = random.Random(0)
    parts = ["methyl", "chloro", "benz", "oxy", "sulfon", "phenyl", "amino", "hydr", "cyclo"]
    names = ["".join(rng.choices(parts, k=4)) + "ide" for _ in range(5000)]
    assert [word["text"] for word in segment(ctm(text=" ".join(names))).words] == names


def test_times_count_from_the_start_of_the_recording(segment):
    write("utterances", "u1 call 62.0 65.0\n")
    call = segment(write("a.ctm", "u1 1 0.4 0.3 hello\n"), "--segments", "utterances")
    assert (call.results[0]["recording"], call.sentences[0]["start"]) == ("call", 62.4)


def test_no_words_give_no_sentences_and_one_word_gives_one_in_one_topic(segment, ctm):
    [empty] = segment(write("a.json", '{"segments": []}')).results
    assert (empty["sentences"], empty["topics"]) == ([], [])
    for path in (ctm(text="okay"), write("b.txt", "okay")):
        call = segment(path)
        assert (call.texts, len(call.results[0]["topics"])) == (["Okay."], 1)


def essay(subject, seed):
    rng = random.Random(seed)
    frames = ["The {} depends on the {}.", "Check the {} before the {}.", "Most people forget the {} and the {}."]
    return " ".join(rng.choice(frames).format(*rng.sample(subject.split(), 2)) for _ in range(40))


def test_topics_need_no_paragraphs_and_one_topic_is_allowed(segment):
    baking = "dough flour yeast oven crust loaf butter starter"
    tax = "income refund deduction return allowance receipt pension audit"
    [both] = segment(write("a.txt", f"{essay(baking, 0)} {essay(tax, 1)}")).results
    assert [topic["first_sentence"] for topic in both["topics"]] == [0, 40]
    [one] = segment(write("a.txt", essay(baking, 0))).results
    assert len(one["topics"]) == 1


def test_a_decimal_comma_is_repaired_with_a_warning_or_named(segment):
    call = segment(write("a.json", '{"result": [\n{"word": "hi", "start": 1,25, "end": 1,5}], "text": "hi"}'))
    assert call.refused("a.json:2") or (call.words[0]["start"] == 1.25 and "warning" in call.err)


def test_audio_given_to_a_text_only_model_is_said_to_be_unused(cli, segment, ctm, wav):
    taught = ctm("taught.ctm", "we left early. the bus was late. did it rain? " * 10)
    assert cli("train", taught, "--dev", taught, "--method", "helm", "-o", "words-only").status == 0
    path = ctm(recordings=["a", "b"])
    wav("audio/a.wav"), wav("audio/b.wav")
    call = segment(path, "--model", "words-only", "--audio", "audio")
    assert (call.status, call.err.count("audio was not used")) == (0, 1)
