"""The records that every part shares: plain, frozen data. Times are seconds from the start of the recording."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from speechseg.errors import InputError

SentenceType = Literal["statement", "question"]
# From weakest to strongest; a word carries the strongest that it closes.
Layout = Literal["line", "utterance", "paragraph", "heading"]


@dataclass(frozen=True, slots=True)
class Word:
    """A spoken or written word, with its `text` exactly as the input had it."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    channel: str | None = None
    confidence: float | None = None
    estimated: bool = False
    """The times are our estimate, not a measurement."""
    tag: str | None = None
    """Part of speech, where the input gives one."""
    space_after: bool = True
    """False where the next word follows with no space, as in Chinese."""
    closes: Layout | None = None
    """The unit of the input's layout that ends here. Cues and recogniser segments are utterances, not sentences."""
    sentence_end: SentenceType | None = None
    """A sentence end that the format states outright (an RTTM SU row, CoNLL-U), as opposed to a mark in `text`."""


@dataclass(frozen=True, slots=True)
class Phone:
    """A phone from a forced alignment, without Kaldi's position suffix."""

    label: str
    start: float
    end: float
    channel: str | None = None


@dataclass(frozen=True, slots=True)
class AudioLink:
    """Where an input says that its audio is, as in a `wav.scp`."""

    location: str
    channel: str | None = None
    """The transcript channel that it serves; None for all of them."""
    is_command: bool = False
    """`location` is a shell pipe, which runs only with the user's consent."""


@dataclass(frozen=True, slots=True)
class Sentence:
    """Consecutive words of one channel. `text` is for reading; `words` are the input's."""

    text: str
    words: tuple[Word, ...] = field(default=(), repr=False)
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    """The speaker label, else the channel, else None."""
    channel: str | None = None
    type: SentenceType = "statement"
    confidence: float | None = None
    """The probability that a sentence ends where this one does."""
    complete: bool = True
    """False for a piece cut only to meet a length limit: it has no added mark, and the next piece continues it."""
    display: tuple[str, ...] = field(default=(), repr=False)
    """Each word as it appears in `text`, with added capitals and marks. Empty means the words' own text."""
    posteriors: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    """For each word, the probabilities that a statement and that a question ends after it. Empty if unknown."""


@dataclass(frozen=True, slots=True)
class Topic:
    """The sentences from `first_sentence` up to the next topic's."""

    first_sentence: int
    title: str = ""
    start: float | None = None
    end: float | None = None
    keywords: tuple[str, ...] = ()
    confidence: float | None = None
    """How sure the boundary before this topic is; None for the first topic."""
    subtopics: tuple[Topic, ...] = ()
    """None, or two or more that cover this topic. Their `first_sentence` counts in the whole recording too."""
    summary: str = ""
    """A short paragraph of plain text, if a language model was asked for one."""


@dataclass(frozen=True, slots=True)
class Transcript:
    """One recording's words. Each channel's words are in spoken order; channels may interleave.

    Either every word has both times, with start <= end, or none has any.
    """

    recording: str
    words: tuple[Word, ...] = field(default=(), repr=False)
    phones: tuple[Phone, ...] = field(default=(), repr=False)
    language: str | None = None
    """An ISO 639-1 code, where the input names its language."""
    source: str | None = None
    """The file that it came from, for messages."""
    audio: tuple[AudioLink, ...] = ()
    sentences: tuple[Sentence, ...] = field(default=(), repr=False)
    """The input's own sentences, where it stores them whole: a saved result, or text read a sentence to a line."""
    topics: tuple[Topic, ...] = field(default=(), repr=False)
    """The input's own topics, over `sentences`."""
    warnings: tuple[str, ...] = ()

    @property
    def timed(self) -> bool:
        return bool(self.words) and self.words[0].start is not None

    def channels(self) -> dict[str | None, list[Word]]:
        """Each channel's words, with the channels in order of appearance."""
        words: dict[str | None, list[Word]] = {}
        for word in self.words:
            words.setdefault(word.channel, []).append(word)
        return words


@dataclass(frozen=True, slots=True)
class Contour:
    """One channel's pitch (Hz, NaN where unvoiced) and level (dB); value i lies at i * step seconds."""

    channel: str | None
    step: float
    pitch: Sequence[float] = field(repr=False)
    level: Sequence[float] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the cuts were made from, for plots. It is not stored with a result."""

    cohesion: Sequence[float] = field(default=(), repr=False)
    """Lexical similarity, 0 to 1, across the gap after each sentence but the last."""
    contours: tuple[Contour, ...] = ()


@dataclass(frozen=True, slots=True)
class Segmentation:
    """One recording's sentences, sorted by start, and the topics that cover them."""

    recording: str
    sentences: tuple[Sentence, ...] = ()
    topics: tuple[Topic, ...] = ()
    language: str | None = None
    warnings: tuple[str, ...] = field(default=(), compare=False)
    audio: tuple[AudioLink, ...] = field(default=(), compare=False)
    """The audio that was used or that the input names, for outputs that point to it."""
    evidence: Evidence | None = field(default=None, compare=False, repr=False)
    source: str | None = field(default=None, compare=False, repr=False)
    """The file that the words came from, which no output may replace."""


def join_words(words: Sequence[Word], forms: Sequence[str] = ()) -> str:
    """Running text from words, or from their `forms` as displayed, with spaces where the input had them.

    >>> join_words([Word("雨", space_after=False), Word("停"), Word("ok")])
    '雨停 ok'
    """
    texts = forms or [word.text for word in words]
    return "".join([text + " " if word.space_after else text for word, text in zip(words, texts, strict=True)]).rstrip(
        " "
    )


def check_words(transcript: Transcript) -> None:
    """The readers guarantee this, but a Transcript can also be built by hand."""
    timed = transcript.timed
    for number, word in enumerate(transcript.words, 1):
        if not word.text.strip():
            raise InputError(
                f"word {number} is blank; pass the words as a list to have it left out", transcript.recording
            )
        start, end = word.start, word.end
        if not (start is not None and end is not None and start <= end < math.inf if timed else start is end is None):
            cause = f"word {number} runs from {start} to {end}; pass the words as a list to have their times repaired"
            raise InputError(cause, transcript.recording)
