"""Readable text: a timed sentence to a line, under topic headings."""

from speechseg.display import clock, milliseconds, names_speakers, plain
from speechseg.formats.write.options import WriteOptions
from speechseg.formats.write.outline import Entry, outline
from speechseg.render.visible import visible
from speechseg.transcript import Segmentation


def render(segmentation: Segmentation, options: WriteOptions) -> str:
    named = names_speakers(segmentation.sentences)
    segmentation = visible(segmentation, options.annotations)
    sentences = segmentation.sentences
    title, entries, hidden = outline(segmentation)
    width = max((len(_time(sentence.start)) for sentence in sentences), default=0)
    lines = [f"# {plain(segmentation.recording)}"]
    # Programs take the first line for the recording's name.
    lines += ["", title] * (title not in ("", segmentation.recording))
    for index, sentence in enumerate([*sentences, None]):
        for entry in entries.get(index, ()):
            lines += ["", _heading(entry)]
        if sentence is None or index in hidden:
            continue
        if index in entries or index == 0:
            lines.append("")
        time = "" if sentence.start is None else f"[{_time(sentence.start):>{width}}] "
        speaker = f"{plain(sentence.speaker)}: " if named and sentence.speaker else ""
        lines.append(f"{time}{speaker}{plain(sentence.text)}")
    return "\n".join(lines) + "\n"


def _heading(entry: Entry) -> str:
    topic = entry.topic
    times = "" if topic is None or topic.start is None else f" ({_time(topic.start)}-{_time(topic.end)})"
    return f"{'#' * (entry.level + 1)} {entry.title}{times}"


def _time(seconds: float | None) -> str:
    return clock(milliseconds(seconds))
