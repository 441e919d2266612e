"""The headings of a readable result: those of its topics, merged with any that the input had."""

from typing import NamedTuple

from speechseg.display import document_title, own_headings, title_of
from speechseg.transcript import Segmentation, Topic

DEEPEST = 5


class Entry(NamedTuple):
    level: int
    """1 for a topic and 2 for a subtopic. The input's own may lie deeper."""
    title: str
    topic: Topic | None = None


class Outline(NamedTuple):
    title: str
    """The input's own, or ""."""
    entries: dict[int, list[Entry]]
    """By the sentence that they stand before, which may be the one past the last."""
    hidden: set[int]
    """The sentences that are headings, and so are shown as entries or as the title, and not as text."""


def outline(result: Segmentation) -> Outline:
    """A heading that became a topic's title is shown once."""
    own, title = own_headings(result.sentences), document_title(result.sentences)
    hidden = {index for heading in own for index in range(heading.first, heading.stop)}

    def text_from(index: int) -> int:
        while index in hidden:
            index += 1
        return index

    entries: dict[int, list[Entry]] = {}
    for number, topic in enumerate(result.topics, 1):
        for level, part, count in [(1, topic, number), *((2, sub, at) for at, sub in enumerate(topic.subtopics, 1))]:
            entries.setdefault(text_from(part.first_sentence), []).append(Entry(level, title_of(part, count), part))
    own = own[1:] if title else own
    top = min((heading.level for heading in own), default=1)
    for heading in own:
        here = entries.setdefault(text_from(heading.stop), [])
        if not any(entry.topic and _names(entry.title, heading.text) for entry in here):
            level = max(heading.level - top + 1, 2 if result.topics else 1)
            here.append(Entry(min(level, DEEPEST), heading.text))
    return Outline(title.text if title else "", entries, hidden)


def _names(title: str, heading: str) -> bool:
    """A long heading was cut short for its title."""
    return title == heading or (title.endswith("…") and heading.startswith(title[:-1]))
