"""A bare list of words: objects, `[text, start, end, speaker]` rows, or strings."""

from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, flatten, sort_rows
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects import whisper
from speechseg.formats.read.readers.json_dialects.entries import START_KEYS, entry


def matches(node: Node) -> bool:
    if node.is_object:
        return node.has("word", "token") or (node.has("text") and node.has(*START_KEYS, "timestamp"))
    return isinstance(node.value, str) or (node.is_list and any(isinstance(node.at(i).value, str) for i in (0, 2)))


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    # A list of segments may begin with one that has a single word.
    if sum(map(whisper.matches, nodes[:100])) > len(nodes[:100]) / 3:
        yield from whisper.read(nodes, name)
        return
    entries = [word for node in nodes for word in _entries(node)]
    if 3 * sum(len(word.text.split()) > 1 for word in entries) > len(entries):
        # Rows of phrases, whose words must be free to go to different sentences.
        rows = (Utterance(text_drafts(row.text, row.speaker, row.channel), row.start, row.end) for row in entries)
        yield assemble(name, flatten(rows), "captions")
        return
    yield assemble(name, sort_rows(whisper.join_pieces(entries, "", whisper.marks_starts_with_spaces(entries))))


def _entries(node: Node) -> list[WordDraft]:
    if node.is_object:
        return [entry(node)]
    if not node.is_list:
        return text_drafts(node.text())
    if len(node.value) not in (1, 3, 4):
        raise node.error(f"expected (text, start, end) or (text, start, end, speaker), found {len(node.value)} values")
    text, start, end = (0, 1, 2) if isinstance(node.at(0).value, str) else (2, 0, 1)
    return [WordDraft(node.at(text).word(), node.at(start).time(), node.at(end).time(), node.at(3).label())]
