"""Words, labels and times in the forms that several formats need."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from speechseg.transcript import Phone, Sentence, Topic, Word

Key = TypeVar("Key", bound=Hashable)
Span = tuple[int, int]
"""A start and an end in milliseconds, so that what is compared is what gets printed."""

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Text on one line, with no control character to move a terminal's cursor or end a C string.

    >>> plain("two\\nlines \\x1b[2J")
    'two lines \ufffd[2J'
    """
    return _CONTROLS.sub("\ufffd", " ".join(text.split()))


def field(text: str) -> str:
    """One column of a row whose columns are separated by spaces."""
    return plain(text).replace(" ", "_") or "_"


def forms_of(sentence: Sentence) -> Sequence[str]:
    """Each word as it is displayed."""
    return sentence.display or [word.text for word in sentence.words]


def title_of(topic: Topic, number: int) -> str:
    return plain(topic.title) or f"Topic {number}"


def distinct(names: dict[Key, str]) -> dict[Key, str]:
    """The same names, numbered where cleaning has made two equal.

    >>> distinct({"a b": "a_b", "a_b": "a_b"})
    {'a b': 'a_b', 'a_b': 'a_b_2'}
    """
    taken: set[str] = set()
    result = {}
    for key, name in names.items():
        candidate, number = name, 1
        while candidate in taken:
            number += 1
            candidate = f"{name}_{number}"
        taken.add(candidate)
        result[key] = candidate
    return result


def milliseconds(seconds: float | None) -> int:
    return max(0, round((seconds or 0.0) * 1000))


def span_of(item: Word | Phone | Sentence) -> Span:
    start = milliseconds(item.start)
    return start, max(start, milliseconds(item.end))


def seconds(time: int) -> str:
    """Milliseconds as seconds."""
    return f"{time // 1000}.{time % 1000:03d}"


def clock(time: int) -> str:
    """Milliseconds as M:SS, or H:MM:SS from an hour on.

    >>> clock(59_999), clock(3_723_000)
    ('0:59', '1:02:03')
    """
    minutes, second = divmod(time // 1000, 60)
    return f"{minutes // 60}:{minutes % 60:02d}:{second:02d}" if minutes >= 60 else f"{minutes}:{second:02d}"


def without_overlap(items: Iterable[Word | Phone], shortest: int = 0) -> list[Span]:
    """Spans in the items' order that do not overlap, for formats that forbid it. Good times are left as they are.

    >>> without_overlap([Word("a", 0, 0.5), Word("b", 0.4, 0.4), Word("c", 0.4, 1)], shortest=1)
    [(0, 400), (400, 401), (401, 1000)]
    """
    spans: list[Span] = []
    for item in items:
        start, end = span_of(item)
        if spans:
            previous_start, previous_end = spans[-1]
            start = max(start, previous_start + shortest)
            spans[-1] = previous_start, min(previous_end, start)
        spans.append((start, max(end, start + shortest)))
    return spans
