import io
import json
import queue
import re
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import soundfile
import soxr

import speechseg

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def live(cli, monkeypatch):
    def call(text, *flags):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("live", *flags)

    return call


@pytest.fixture
def process():
    """`speechseg live` behind real pipes, and a queue of the JSON lines that it writes."""
    command = [sys.executable, "-m", "speechseg", "live", "--format", "jsonl", "--provisional", "--no-topics"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        lines = queue.Queue()

        def read():
            for line in child.stdout:
                lines.put(json.loads(line))
            lines.put(None)

        reader = threading.Thread(target=read)
        reader.start()
        yield child, iter(lambda: lines.get(timeout=120), None)
        child.kill()
        reader.join()


def test_json_lines_hold_the_offline_sentence_objects(live, segment, ctm):
    name = ctm(recordings=["a", "b"])
    lines = live(Path(name).read_text(), "--format", "jsonl").results
    finals, offline = [line for line in lines if line.get("final")], segment(name).sentences
    assert [(line["start"], line["end"]) for line in finals] == [(each["start"], each["end"]) for each in offline]
    assert finals[0].keys() == {"recording", "heard", "final", *offline[0]}
    assert [line["recording"] for line in lines if "topic" in line] == ["a", "b"]
    assert all("words" not in line for line in lines if not line.get("final"))


def test_text_and_subtitles(live, ctm):
    webvtt = pytest.importorskip("webvtt")
    rows = Path(ctm()).read_text()
    assert live(rows, "--no-topics").out.startswith("# talk\n\n[0:00] Good morning")
    cues = webvtt.from_string(live(rows, "--format", "vtt", "--line-chars", 20).out)
    shown = [word.strip(".,?").lower() for cue in cues for word in cue.text.split()]
    assert shown == ctm.talk.replace("|", "").split()
    assert all(a.end <= b.start for a, b in pairwise(cues))
    assert max(len(line) for cue in cues for line in cue.lines) <= 20


def test_what_cannot_work_is_refused(live):
    assert live("", "--format", "srt").refused("text, jsonl or vtt", status=2)
    assert live("", "--provisional").refused("--format jsonl", status=2)
    assert live('{"error": "bad key"}').status == 1
    assert live("").status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_flushes_the_open_words(process, number):
    child, lines = process
    child.stdin.write('{"partial": "and welcome to the"}\n')
    assert next(lines)["final"] is False
    child.send_signal(number)
    assert [len(line["words"]) for line in lines if line["final"]] == [4]
    assert child.wait() == 130


def test_sentences_come_out_of_a_real_recogniser_before_its_audio_ends(process):
    pocketsphinx = pytest.importorskip("pocketsphinx")
    child, lines = process
    samples, rate = soundfile.read(ROOT / "data" / "demo.opus", dtype="int16")
    audio = io.BytesIO(soxr.resample(samples[: 60 * rate], rate, 16_000).tobytes())
    decoder, fed = pocketsphinx.Decoder(samprate=16_000, loglevel="FATAL", fwdflat=False, bestpath=False), []
    for speech in pocketsphinx.Segmenter(sample_rate=16_000).segment(audio):
        decoder.start_utt()
        decoder.process_raw(speech.pcm, full_utt=True)
        decoder.end_utt()
        for word in decoder.seg():
            if word.word[0] not in "<[":
                fed.append(word.word.partition("(")[0])
                start, length = (
                    speech.start_time + word.start_frame / 100,
                    (word.end_frame + 1 - word.start_frame) / 100,
                )
                child.stdin.write(f"demo A {start:.2f} {length:.2f} {fed[-1]}\n")
        if len(fed) >= 40:
            break
    assert audio.read(1)
    first = next(line for line in lines if line["final"])
    assert first["heard"] < len(fed)
    child.stdin.close()
    sentences = [first, *(line for line in lines if line["final"])]
    assert [word["text"] for sentence in sentences for word in sentence["words"]] == fed


def test_the_manual_s_microphone_example_prints_every_word_by_ctrl_c(monkeypatch, capsys):
    """The device plays the demo's audio, and a stand-in for Vosk reports the demo's words every two seconds."""
    samples, rate = soundfile.read(ROOT / "data" / "demo.opus", dtype="int16", stop=48_000 * 15)
    blocks = soxr.resample(samples, rate, 16_000)[: 3200 * 75].reshape(75, -1)
    microphone = Mock(read=Mock(side_effect=[*((block.tobytes(), False) for block in blocks), KeyboardInterrupt]))
    words = [word for word in speechseg.read(ROOT / "data" / "demo.ctm").words if word.end < 15]

    def result(first, stop):
        entries = [{"word": w.text, "start": w.start, "end": w.end} for w in words if first <= w.end < stop]
        return json.dumps({"result": entries, "text": " ".join(entry["word"] for entry in entries)})

    recogniser = Mock(
        AcceptWaveform=lambda _: microphone.read.call_count % 10 == 0,
        Result=Mock(side_effect=[result(first, first + 2) for first in range(0, 14, 2)]),
        PartialResult=lambda: '{"partial": ""}',
        FinalResult=lambda: result(14, 15),
    )
    monkeypatch.setitem(sys.modules, "vosk", Mock(KaldiRecognizer=lambda *_: recogniser))
    device = SimpleNamespace(RawInputStream=lambda *_, **__: nullcontext(microphone))
    monkeypatch.setitem(sys.modules, "sounddevice", device)
    [example] = re.findall(r"```py\n(.*?)```", (ROOT / "docs" / "live.md").read_text("utf8"), re.DOTALL)
    exec(example, {})
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) > 1
    assert [text.strip(".,?").lower() for text in " ".join(lines).split()] == [word.text.lower() for word in words]
