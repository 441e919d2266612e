"""Lhotse supervisions. The times of an alignment count from the start of the recording."""

import json
from collections.abc import Iterable, Iterator

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import phone_label, text_drafts
from speechseg.formats.read.parsing.fields import language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.parsing.row_index import RowIndex
from speechseg.formats.read.readers.json_dialects.entries import span, stripped
from speechseg.transcript import Phone, Transcript

_KEYS = ("start", "duration", "channel", "text", "language", "speaker", "alignment")


def matches(node: Node) -> bool:
    return node.has("recording_id", "alignment") and node.has("duration") and not node.has("word", "words", "segments")


def read(nodes: Iterable[Node | InputError], name: str) -> Iterator[Result]:
    index = RowIndex()
    for position, node in enumerate(nodes, 1):
        # A line that cannot be parsed may belong to any recording, so none of them can be trusted.
        if isinstance(node, InputError):
            raise node
        if (recording := node.get("recording_id").label()) is None:
            raise node.error('the supervision has no "recording_id"')
        row = json.dumps([node.place, {key: node.get(key).value for key in _KEYS}], default=str)
        index.add(recording, position, [row])
    for recording in index.names():
        try:
            rows = (json.loads(row) for _, row in index.rows(recording))
            yield _transcript(recording, [Node(value, place) for place, value in rows])
        except InputError as error:
            yield error


def _transcript(recording: str, supervisions: list[Node]) -> Transcript:
    utterances, phones = [], []
    for node in supervisions:
        channels = node.get("channel")
        channel = (channels.at(0) if channels.is_list else channels).label() or "0"
        speaker, alignment = node.get("speaker").label(), node.get("alignment")
        words = stripped([_item(item, speaker, channel) for item in alignment.get("word", "words").items()])
        utterances.append(Utterance(words or text_drafts(node.get("text").text(), speaker, channel), *span(node)))
        for item in (_item(item, None, channel) for item in alignment.get("phone", "phones").items()):
            if (label := phone_label(item.text)) and item.start is not None and item.end is not None:
                phones.append(Phone(label, item.start, max(item.start, item.end), channel))
    utterances.sort(key=lambda utterance: utterance.start or 0.0)
    phones.sort(key=lambda phone: phone.start)
    language = language_code(supervisions[0].get("language").text())
    return assemble(recording, flatten(utterances), language=language, phones=tuple(phones))


def _item(node: Node, speaker: str | None, channel: str) -> WordDraft:
    """`[symbol, start, duration, score]`, or an object with those keys as before Lhotse 1.8."""
    symbol, start, duration, score = (
        node.at(index) if node.is_list else node.get(key)
        for index, key in enumerate(("symbol", "start", "duration", "score"))
    )
    return WordDraft(symbol.word(), start.time(), duration.end_after(start.time()), speaker, channel, score.number())
