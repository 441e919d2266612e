"""Words, titles and times as people see them, in every output."""

import re
from collections.abc import Sequence

from speechseg.transcript import Sentence, Topic

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Text on one line, with no control character to move a terminal's cursor or end a C string.

    >>> plain("two\\nlines \\x1b[2J")
    'two lines \ufffd[2J'
    """
    return _CONTROLS.sub("\ufffd", " ".join(text.split()))


def forms_of(sentence: Sentence) -> Sequence[str]:
    """Each word as it is displayed."""
    return sentence.display or [word.text for word in sentence.words]


def names_speakers(sentences: Sequence[Sentence]) -> bool:
    """Whether speakers are worth showing. A lone channel's name, such as a CTM's "1", tells a reader nothing."""
    return len({s.speaker for s in sentences}) > 1 or any(s.speaker != s.channel for s in sentences)


def title_of(topic: Topic, number: int) -> str:
    return plain(topic.title) or f"Topic {number}"


def milliseconds(seconds: float | None) -> int:
    return max(0, round((seconds or 0.0) * 1000))


def clock(time: int) -> str:
    """Milliseconds as M:SS, or H:MM:SS from an hour on.

    >>> clock(59_999), clock(3_723_000)
    ('0:59', '1:02:03')
    """
    minutes, second = divmod(time // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{second:02d}" if minutes >= 60 else f"{minutes}:{second:02d}"
