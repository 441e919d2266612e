"""The page's markup. The transcript is plain HTML, so it can be read, searched and printed without the script."""

import base64
import hashlib
import json
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from speechseg.display import clock, forms_of, milliseconds, names_speakers, plain, title_of
from speechseg.evaluation.boundaries import Counts
from speechseg.report.comparison import TOPIC_TOLERANCE, Comparison, compare
from speechseg.report.player import Player, make_player
from speechseg.report.plot_data import is_timed, plot_data
from speechseg.transcript import Segmentation, Sentence, Transcript

SPEAKER_COLOURS = 6
PARAGRAPH_CHARS = 600
"""A long turn starts a new paragraph, with its time, at the first sentence end after this many characters."""
_MISS = '<mark class="miss" title="Miss: the reference ends a sentence here"></mark>'
_FALSE_ALARM = '<mark class="false-alarm" title="False alarm: the reference ends no sentence here"></mark>'
_LENGTH_CUT = '<span class="length-cut" title="Cut only to meet a length limit"></span>'


def build_page(segmentation: Segmentation, reference: Transcript | None = None, audio: str = "embed") -> str:
    """One recording as a page that needs no other file and no network. `audio` is embed, link or none."""
    comparison = compare(segmentation, reference) if reference else Comparison()
    seconds = max((sentence.end or 0.0 for sentence in segmentation.sentences), default=0.0)
    player = make_player(segmentation.audio, audio, seconds) if is_timed(segmentation) else Player()
    data = plot_data(segmentation, comparison) | {"audioType": player.media_type}
    script = "\n".join(map(_asset, ("recording.js", "plots.js", "page.js")))
    return Template(_asset("page.html")).substitute(
        language=_text(segmentation.language or ""),
        title=_text(segmentation.recording),
        summary=_summary(segmentation, seconds),
        notes="".join(f"<li>{_text(note)}</li>" for note in (*segmentation.warnings, player.note) if note),
        scores=_scores(comparison),
        sources="".join(f'<source src="{escape(address)}">' for address in player.addresses),
        chapters="\n".join(_chapters(segmentation)),
        transcript="\n".join(_transcript(segmentation, comparison)) or '<p class="empty">There are no words.</p>',
        # Without "<", no word can end the script element or open a comment in it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        audio=player.base64,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("speechseg.report").joinpath(name).read_text("utf8")


def _text(text: str) -> str:
    return escape(plain(text))


def _time(seconds: float | None) -> str:
    return "" if seconds is None else f"<time>{clock(milliseconds(seconds))}</time>"


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{count:,} {noun}{plural * (count != 1)}"


def _summary(segmentation: Segmentation, seconds: float) -> str:
    sentences = segmentation.sentences
    parts = [clock(milliseconds(seconds))] if is_timed(segmentation) else []
    parts.append(_counted(sum(len(sentence.words) for sentence in sentences), "word"))
    parts.append(_counted(sum(sentence.complete for sentence in sentences), "sentence"))
    if segmentation.topics:
        parts.append(_counted(len(segmentation.topics), "topic"))
    if names_speakers(sentences):
        parts.append(_counted(len({sentence.speaker for sentence in sentences} - {None}), "speaker"))
    return " · ".join(parts)


def _scores(comparison: Comparison) -> str:
    def outcome(counts: Counts) -> str:
        return (
            f'<dd>{counts.hits:,} of {counts.reference:,} found</dd><dd><span class="key miss"></span>'
            f'{_counted(counts.misses, "miss", "es")}</dd><dd><span class="key false-alarm"></span>'
            f"{_counted(counts.false_alarms, 'false alarm')}</dd>"
        )

    rows = ""
    if (counts := comparison.sentence_counts) is not None:
        rows += f"<dt>Sentence ends, F1 {100 * counts.f1:.1f}</dt>{outcome(counts)}"
    if (counts := comparison.topic_counts) is not None:
        rows += f"<dt>Topics, ±{TOPIC_TOLERANCE} sentences</dt>{outcome(counts)}"
    button = '<button id="next-error" type="button">Next error</button>'
    return rows and f'<h2>Against the reference</h2><dl id="scores">{rows}</dl>{button}'


def _chapters(segmentation: Segmentation) -> Iterator[str]:
    if segmentation.topics:
        yield '<h2>Chapters</h2><ol id="chapters">'
        for number, topic in enumerate(segmentation.topics, 1):
            title = f'<span dir="auto">{_text(title_of(topic, number))}</span>'
            yield f'<li><a href="#topic-{number}">{_time(topic.start)}{title}</a></li>'
        yield "</ol>"


def _headings(segmentation: Segmentation, comparison: Comparison) -> dict[int, str]:
    """What stands before the sentences that start a topic, here or in the reference."""
    headings = {}
    for number, topic in enumerate(segmentation.topics, 1):
        details = [", ".join(topic.keywords), "" if topic.confidence is None else f"confidence {topic.confidence:.2f}"]
        error = '<mark class="false-alarm">False alarm</mark>' * (topic.first_sentence in comparison.false_topics)
        headings[topic.first_sentence] = (
            f'<h2 id="topic-{number}"><span dir="auto">{_text(title_of(topic, number))}</span>{error}'
            f"<small>{_text(' · '.join(filter(None, details)))}</small></h2>"
        )
    for index, title in comparison.true_topics.items():
        label = '<mark class="miss">Missed topic:</mark>' if index in comparison.missed_topics else "Reference:"
        headings[index] = f'{headings.get(index, "")}<p class="true-topic">{label} <bdi>{_text(title)}</bdi></p>'
    return headings


def _transcript(segmentation: Segmentation, comparison: Comparison) -> Iterator[str]:
    sentences, headings = segmentation.sentences, _headings(segmentation, comparison)
    named = names_speakers(sentences)
    colours = {speaker: n % SPEAKER_COLOURS for n, speaker in enumerate(dict.fromkeys(s.speaker for s in sentences))}
    length = 0
    for index, sentence in enumerate(sentences):
        new_turn = index == 0 or index in headings or sentence.speaker != sentences[index - 1].speaker
        if new_turn or (length > PARAGRAPH_CHARS and sentences[index - 1].complete):
            name = f"<b><bdi>{_text(sentence.speaker or '')}</bdi></b>" if named and new_turn else ""
            yield (
                f"{'</p></div>' * (index > 0)}{headings.get(index, '')}"
                f'<div class="turn speaker-{colours[sentence.speaker]}">'
                f'<div class="who">{name}{_time(sentence.start)}</div><p dir="auto">'
            )
            length = 0
        length += len(sentence.text)
        after = _FALSE_ALARM if index in comparison.false_ends else "" if sentence.complete else _LENGTH_CUT
        text = _marked(sentence, comparison.missed_ends.get(index, set()))
        yield f'<span class="sentence" id="s{index}">{text}{after}</span>'
    if sentences:
        yield "</p></div>"


def _marked(sentence: Sentence, missed: set[int]) -> str:
    if not missed:
        return _text(sentence.text)
    pairs = enumerate(zip(sentence.words, forms_of(sentence), strict=True))
    return "".join(_text(form) + _MISS * (at in missed) + " " * word.space_after for at, (word, form) in pairs).rstrip()
