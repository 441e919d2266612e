"""What SRT and WebVTT share: finding the cues, and getting words and speakers from their lines."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.timing import STEP_BACK
from speechseg.formats.read.assembly.words import SOUND_NAME, need_no_space, text_drafts
from speechseg.formats.read.parsing import fields
from speechseg.formats.read.parsing.labels import is_name, recurring, split_label
from speechseg.transcript import Transcript

_TIMING = re.compile(rf"({fields.CLOCK})\s*[-–—]+>\s*({fields.CLOCK})(?:\s.*)?")
_BROKEN_TIMING = re.compile(
    r"-?[0-9]\S*:\S+\s*-->|\S{0,20}\s*-->\s*[0-9]+:[0-9]|[0-9]+:[0-9]+:[0-9]+[.,][0-9]{3}\W+[0-9]+:"
)
_TURN_MARK = re.compile(r"(?:[-–—]\s+|>>+\s*|-(?=[A-Z\[(]))(?=\S)")
_ASIDE = re.compile(r"\(([^()]{1,80})\)")
_FINISHED = re.compile(r"[.?!。？！]\W{0,3}$")
MOST_INTERJECTIONS = 4
HOLD_SECONDS = 0.02


@dataclass(slots=True)
class Span:
    """Text without markup. A cue's line has several where a voice or a time changes within it."""

    text: str
    voice: str | None = None
    start: float | None = None
    highlighted: bool = False
    new_turn: bool = False


@dataclass(slots=True)
class Caption:
    start: float
    end: float
    line_number: int
    raw: list[str] = field(default_factory=list)
    """The lines up to the next cue's times."""
    lines: list[list[Span]] = field(default_factory=list)


def is_timing(line: str) -> bool:
    return ">" in line and _TIMING.fullmatch(line) is not None


def find_cues(text: str) -> tuple[list[str], list[Caption]]:
    """The lines before the first cue, and the cues. Lines of times delimit them, since blank lines are unreliable."""
    header: list[str] = []
    cues: list[Caption] = []
    lines = header
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            if ">" in line and (timing := _TIMING.fullmatch(line.strip())):
                cues.append(
                    Caption(fields.seconds(timing[1], "start time"), fields.seconds(timing[2], "end time"), line_number)
                )
                lines = cues[-1].raw
            elif ":" in line and _is_broken_timing(line.strip(), lines):
                raise InputError(f"{fields.quoted(line.strip())} is not a cue's `start --> end`")
            else:
                lines.append(line)
        except InputError as error:
            raise fields.locate(error, line_number) from None
    return header, cues


def _is_broken_timing(line: str, before: list[str]) -> bool:
    after_number = len(before) > 1 and before[-1].strip().isdigit() and not before[-2].strip()
    return bool(_BROKEN_TIMING.match(line[:100]) or (after_number and re.match(r"[0-9]+:[0-9]+:", line)))


def transcript_of(
    name: str, cues: list[Caption], spans: Callable[[Caption], list[list[Span]]], **details: object
) -> Transcript:
    """`spans` takes the markup out of a cue's lines."""
    for cue in cues:
        try:
            cue.lines = [line for line in spans(cue) if _text(line)]
        except InputError as error:
            raise fields.locate(error, cue.line_number) from None
    _keep_highlights(cues)
    _drop_rolled_lines(cues)
    for cue in cues:
        _drop_sounds(cue)
    _mark_speakers(cues)
    utterances = _utterances(cues)
    _part_voices(utterances)
    return assemble(name, flatten(utterances), "captions", **details)  # type: ignore[arg-type]


def _text(line: list[Span]) -> str:
    return " ".join("".join(span.text for span in line).split())


def _keep_highlights(cues: list[Caption]) -> None:
    """Whisper's --highlight_words repeats a cue for each of its words, which it underlines."""
    texts = [[_text(line) for line in cue.lines] for cue in cues]
    lit = [any(span.highlighted for line in cue.lines for span in line) for cue in cues]
    if 2 * sum(lit) > len(cues) and 3 * sum(before == after for before, after in pairwise(texts)) >= len(cues):
        for cue in cues:
            cue.lines = [kept for line in cue.lines if _text(kept := [span for span in line if span.highlighted])]


def _drop_rolled_lines(cues: list[Caption]) -> None:
    """Rolling captions show each line again above the next one. Elsewhere a repeated line was said twice."""
    repeats = [
        cue
        for before, cue in pairwise(cues)
        if before.lines
        and cue.lines
        and _text(before.lines[-1]) == _text(cue.lines[0])
        and not _has_times(cue.lines[0])
    ]
    signs = sum(len(cue.lines) > 1 or cue.end - cue.start <= HOLD_SECONDS for cue in repeats)
    if signs and (any(_has_times(line) for cue in cues for line in cue.lines) or signs >= max(2, len(cues) / 2)):
        for cue in repeats:
            del cue.lines[0]


def _has_times(line: list[Span]) -> bool:
    return any(span.start is not None for span in line)


def _drop_sounds(cue: Caption) -> None:
    """Words in parentheses describe a sound if they are all that the cue holds, or if they name one."""
    whole = _ASIDE.fullmatch(" ".join(map(_text, cue.lines)))
    if whole and re.fullmatch(r"[^\W\d]+(?:[ ,'’-]+[^\W\d]+)*", whole[1]):
        cue.lines = []
    for span in (span for line in cue.lines for span in line if "(" in span.text):
        span.text = _ASIDE.sub(lambda aside: "" if _names_sound(aside[1]) else aside[0], span.text)


def _names_sound(text: str) -> bool:
    words = text.split()
    return 0 < len(words) <= 3 and bool(SOUND_NAME.fullmatch(text) or SOUND_NAME.fullmatch(words[-1]))


def _mark_speakers(cues: list[Caption]) -> None:
    """Turn `Name:` into a voice that lasts until the next name, where the file as a whole uses such labels."""
    starts = []
    for cue in cues:
        for index, line in enumerate(cue.lines):
            first = next((span for span in line if span.text.strip()), line[0])
            mark = _TURN_MARK.match(text := first.text.lstrip())
            if mark:
                first.text = text = text[mark.end() :]
                # A dash on a cue's first line only tells it from the second, and may continue a sentence.
                line[0].new_turn = index > 0 or mark[0].startswith(">")
            label, rest = split_label(text) if first.voice is None else (None, text)
            starts.append((line, first, label, rest, index == 0 or bool(mark), text.startswith("[")))
    openers = [label for _, _, label, _, opens, _ in starts if opens]
    names = recurring(openers)
    mostly = sum(map(bool, openers)) > max(len(openers) / 2, 1)
    always = len(openers) >= 10 and all(openers)
    uses_labels = mostly or any(map(is_name, names))
    speaker = None
    for line, first, label, rest, opens, bracketed in starts:
        if label is not None:
            named = is_name(label)
            certain = bracketed or (named and label.isupper() and len(label) > 2 and not rest.isupper())
            usual = uses_labels and named and (opens or label in names)
            # Zoom labels every cue, with whatever name a person typed.
            if certain or usual or (opens and (always or (mostly and label in names))):
                speaker, first.text = label, rest
        for span in line:
            span.voice = span.voice or speaker


def _part_voices(utterances: list[Utterance]) -> None:
    """Give each speaker a channel if one talks across another, whose sentence would otherwise be cut in two."""
    in_order = sorted(utterances, key=lambda utterance: utterance.start or 0.0)
    if any(_is_talked_across(in_order[place : place + MOST_INTERJECTIONS + 2]) for place in range(len(in_order) - 2)):
        words = [word for utterance in in_order for word in utterance.words]
        channel = next(word.speaker for word in words if word.speaker)
        for word in words:
            word.channel = channel = word.speaker or channel


def _is_talked_across(utterances: list[Utterance]) -> bool:
    """Whether the second overlaps the first, whose speaker then goes on with the same sentence."""
    first, second, *later = utterances
    speaker = first.words[-1].speaker
    if speaker is None or second.words[0].speaker in (None, speaker) or _FINISHED.search(first.words[-1].text):
        return False
    resumed = next((utterance.words[0].text for utterance in later if utterance.words[0].speaker == speaker), "")
    return (first.end or 0.0) - (second.start or 0.0) >= STEP_BACK and resumed != "" and not resumed[0].isupper()


def _utterances(cues: list[Caption]) -> list[Utterance]:
    utterances: list[Utterance] = []
    for cue in cues:
        if utterances and cue.lines and cue.lines[0][0].new_turn:
            utterances[-1].words[-1].close("paragraph")
        if (utterance := _utterance(cue)).words:
            utterances.append(utterance)
    return utterances


def _utterance(cue: Caption) -> Utterance:
    words: list[WordDraft] = []
    timed = any(map(_has_times, cue.lines))
    start = cue.start if timed else None
    for line in cue.lines:
        inside_word = False
        if words and line[0].new_turn:
            words[-1].close("paragraph")
        for index, span in enumerate(line):
            start = start if span.start is None else span.start
            tokens = text_drafts(span.text, span.voice)
            if tokens and words and index == 0 and need_no_space(words[-1].text, tokens[0].text):
                words[-1].space_after = False
            if tokens and inside_word and not span.text[0].isspace():
                if need_no_space(words[-1].text, tokens[0].text):
                    words[-1].space_after = False
                else:
                    words[-1].text = fields.checked_word(words[-1].text + tokens.pop(0).text)
            if tokens and start is not None:
                if words:
                    words[-1].end = start
                tokens[0].start, start = start, None
            words += tokens
            inside_word = not span.text[-1].isspace() if span.text else inside_word
    if timed and words:
        words[-1].end = cue.end
    return Utterance(words, cue.start, cue.end)
