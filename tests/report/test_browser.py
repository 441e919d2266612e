"""The page as a person uses it."""

from dataclasses import replace

import pytest

from speechseg.files import write_text
from speechseg.report.page import build_page
from speechseg.transcript import Segmentation, Topic, Transcript, Word

CHOSEN = "[...document.querySelectorAll('.chosen')].map((chosen) => chosen.lastChild.textContent)"
TIME = "document.querySelector('audio').currentTime"
REASON = "document.getElementById('reason').textContent"


@pytest.fixture
def show(browser, tmp_path):
    def open_page(*arguments, width=1200, **keywords):
        write_text(tmp_path / "page.html", build_page(*arguments, **keywords))
        browser.open(tmp_path / "page.html", width)

    return open_page


def pixels(browser, canvas, colour):
    """How many of the canvas's pixels have one of the page's colours."""
    return browser.evaluate(f"""{{
        const canvas = document.getElementById("{canvas}");
        const hex = getComputedStyle(document.body).getPropertyValue("--{colour}");
        const wanted = [1, 3, 5].map((at) => parseInt(hex.trim().slice(at, at + 2), 16));
        const rgba = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        const near = (at) => wanted.every((value, part) => Math.abs(rgba[at + part] - value) < 45);
        rgba.filter((_, at) => at % 4 === 0 && near(at)).length
    }}""")


def test_clicks_seek_and_playing_moves_the_highlight(browser, show, heard, tmp_path):
    show(heard)
    (tmp_path / "my talk.wav").unlink()
    browser.until("document.querySelector('audio').readyState > 0")
    assert browser.evaluate("document.querySelector('audio').duration") == pytest.approx(12, abs=0.2)
    browser.click("#s1")
    assert browser.evaluate(TIME) == 3 and browser.evaluate(CHOSEN) == ["Ferries", "Bring a coat."]
    browser.click("#chapters li:last-child a")
    assert browser.evaluate(TIME) == 6 and browser.evaluate(CHOSEN) == ["Taxes", "Taxes are due."]
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowLeft")
    assert browser.evaluate(TIME) == 3
    browser.click("#overview", 0.99)
    assert browser.evaluate(TIME) > 9 and browser.evaluate(CHOSEN) == ["Taxes", "Are they?"]
    browser.evaluate(f"{TIME} = 2.9; document.querySelector('audio').play()")
    browser.until("document.querySelector('#s1.chosen') !== null")
    assert browser.problems() == []


def test_the_plots_show_why_a_cut_was_made(browser, show, heard):
    show(heard)
    assert browser.evaluate(REASON) == (
        "Sentence end after “noon.” · probability 0.90 · pause 1.50 s"
        " · pitch reset +12.0 semitones · energy reset +10.0 dB"
    )
    for canvas, colour in (("overview", "accent"), ("detail", "pitch"), ("detail", "energy"), ("detail", "accent")):
        assert pixels(browser, canvas, colour) > 100, colour
    assert pixels(browser, "detail", "miss") == 0
    browser.click("#next")
    assert browser.evaluate(REASON).endswith("probability 0.90 · speaker change · pause 2.10 s")


def test_errors_are_marked_and_can_be_stepped_through(browser, show, heard):
    text = "The ferry leaves. At noon bring a coat. Taxes are due. Are they?"
    show(heard, Transcript("talk", tuple(map(Word, text.split())), topics=(Topic(0, "", 0), Topic(1, "Tax", 6))))
    marks = (
        "[...document.querySelectorAll('main mark')].map((m) => [m.className, m.previousSibling.textContent.trim()])"
    )
    assert browser.evaluate(marks) == [["miss", "The ferry leaves"], ["false-alarm", "at noon."]]
    assert pixels(browser, "detail", "miss") > 10 and pixels(browser, "detail", "false-alarm") > 10
    browser.click("#s2")
    browser.click("#next-error")
    assert browser.evaluate(REASON).startswith("Missed end after “leaves” · probability 0.05")


def test_hostile_words_stay_text(browser, show, talk):
    line = "</script><script>document.title=1</script> <!--<script> <img/src=x> --> \"' &amp; $data ${x} =1+1"
    hostile = talk([line, line], topics=((0, line),), recording=line, warnings=(line,), language='"><img>')
    show(replace(hostile, sentences=tuple(replace(sentence, speaker=line) for sentence in hostile.sentences)))
    for selector in ("title", "h1", "#s1", "#chapters span", "main h2 span", ".who b", "#notes li"):
        assert browser.evaluate(f"document.querySelector('{selector}').textContent") == line
    assert browser.evaluate("[document.scripts.length, document.images.length]") == [2, 0]
    assert browser.evaluate(REASON).startswith("Sentence end after “=1+1”") and browser.problems() == []


def test_linked_audio_plays_and_missing_audio_can_be_chosen(browser, show, heard, tmp_path):
    show(heard, audio="link")
    browser.until("document.querySelector('audio').duration === 12")
    (tmp_path / "my talk.wav").rename(tmp_path / "moved.wav")
    show(heard, audio="link")
    browser.until("!document.getElementById('open-audio').hidden")
    chooser = browser.call("Runtime.evaluate", expression="document.querySelector('input')")["result"]["objectId"]
    browser.call("DOM.setFileInputFiles", files=[str(tmp_path / "moved.wav")], objectId=chooser)
    browser.until("document.querySelector('audio').duration === 12 && !document.querySelector('audio').hidden")
    browser.click("#s3")
    assert browser.evaluate(TIME) == 9


def test_untimed_and_empty_results_on_a_phone(browser, show, talk):
    show(talk(["No times here.", "None at all."], timed=False, topics=()), width=360)
    browser.click("#s1")
    assert browser.evaluate(REASON) == "Sentence end after “all.” · probability 0.90"
    assert browser.evaluate("document.documentElement.scrollWidth <= 360") and browser.problems() == []
    show(Segmentation("empty"))
    assert "There are no words." in browser.evaluate("document.body.innerText") and browser.problems() == []


def test_a_late_chapter_of_a_long_recording_comes_into_view(browser, show, talk):
    show(talk(["Some words that make up a sentence."] * 3000, topics=((0, "Early"), (2500, "Late"))))
    browser.click("#chapters li:last-child a")
    browser.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    top = browser.evaluate("document.querySelector('#s2500.chosen').getBoundingClientRect().top")
    assert 100 < top < 500 and browser.problems() == []
