from pathlib import Path

import pytest
import soundfile
from praatio import textgrid

from speechseg.cli import run

DATA = Path(__file__).resolve().parents[2] / "data"
SAID = "Good morning, Ben. Did you try baking that sourdough bread at the weekend?"
CUES = f"1\n00:00:00,000 --> 00:00:01,000\n{SAID[:18]}\n\n2\n00:00:01,000 --> 00:00:06,000\n{SAID[19:]}\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    pytest.importorskip("pocketsphinx", reason="needs the align extra")
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", *soundfile.read(DATA / "demo.opus", frames=5 * 16_000))
    return tmp_path


@pytest.mark.parametrize(("name", "content"), [("talk.txt", SAID), ("talk.srt", CUES)])
def test_one_run_writes_words_phones_and_a_textgrid(folder, name, content):
    (folder / name).write_text(content)
    assert run(["align", "talk.wav", name, "-o", "w.ctm", "-o", "w.TextGrid", "--phones-output", "p.ctm"]) == 0
    words, phones = ([line.split() for line in Path(path).read_text().splitlines()] for path in ("w.ctm", "p.ctm"))
    assert [row[4] for row in words] == SAID.split()
    known = [float(line.split()[2]) for line in (DATA / "demo.ctm").read_text().splitlines()[: len(words)]]
    assert [float(row[2]) for row in words] == pytest.approx(known, abs=0.1)
    grid = textgrid.openTextgrid("w.TextGrid", includeEmptyIntervals=False)
    assert [entry.label for entry in grid.getTier("words").entries] == SAID.split()
    assert [entry.label for entry in grid.getTier("phones").entries] == [row[4] for row in phones]


def test_the_wrong_audio_leaves_one_line_and_no_file(folder, capsys):
    (folder / "other.txt").write_text("Quarterly revenue exceeded our forecast because shipping volumes recovered.")
    assert run(["align", "talk.wav", "other.txt", "-o", "w.ctm"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "talk.wav: this is not the audio of other.txt" in message and not (folder / "w.ctm").exists()


@pytest.mark.parametrize("flags", [["-o", "w.srt"], ["-o", "w.ctm", "--phones-output", "w.ctm"]])
def test_a_wrong_call_is_refused(folder, flags):
    (folder / "talk.txt").write_text(SAID)
    assert run(["align", "talk.wav", "talk.txt", *flags]) == 2
