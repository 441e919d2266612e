"""A result laid out for reading, as the Markdown and Word writers both show it."""

from collections.abc import Iterator
from typing import NamedTuple

from speechseg.display import clock, forms_of, milliseconds, names_speakers, plain, speaker_name, title_of
from speechseg.formats.write.options import WriteOptions
from speechseg.render.visible import Run, is_annotation, runs, visible
from speechseg.transcript import Paragraph, Segmentation, Topic, Word


class Heading(NamedTuple):
    level: int
    """1 for a topic and 2 for a subtopic."""
    title: str
    time: str
    summary: str


class Passage(NamedTuple):
    """A paragraph. `speaker` and `time` are "" where they are not shown."""

    speaker: str
    time: str
    runs: list[Run]


def blocks(result: Segmentation, options: WriteOptions) -> Iterator[Heading | Passage]:
    """A speaker is named once a turn and, where there are several, again under a heading."""
    named, several = names_speakers(result.sentences), len({sentence.speaker for sentence in result.sentences}) > 1
    result = visible(result, options.annotations)

    def time(item: Topic | Paragraph) -> str:
        return clock(milliseconds(item.start)) if options.timestamps and item.start is not None else ""

    headings: dict[int, list[Heading]] = {}
    for number, topic in enumerate(result.topics, 1):
        parts = [(1, topic, number), *((2, part, count) for count, part in enumerate(topic.subtopics, 1))]
        for level, part, count in parts:
            heading = Heading(level, title_of(part, count), time(part), plain(part.summary))
            headings.setdefault(part.first_sentence, []).append(heading)
    current = None
    for paragraph in result.paragraphs:
        yield from headings.get(paragraph.first_sentence, ())
        if several and paragraph.first_sentence in headings:
            current = None
        name = ""
        if not is_annotation(paragraph.sentences[0]):
            if named and paragraph.speaker and paragraph.speaker != current:
                name = speaker_name(paragraph.speaker)
            current = paragraph.speaker
        yield Passage(name, time(paragraph), _runs(paragraph))


def _runs(paragraph: Paragraph) -> list[Run]:
    words = [word for one in paragraph.sentences for word in one.words or [Word(one.text)]]
    return runs(words, [form for one in paragraph.sentences for form in forms_of(one) or [one.text]])
