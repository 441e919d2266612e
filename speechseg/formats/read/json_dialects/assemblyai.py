"""AssemblyAI: `words[]`, in milliseconds."""

from collections.abc import Iterator

from speechseg.formats.read.assemble import Result, assemble, sort_rows
from speechseg.formats.read.fields import language_code
from speechseg.formats.read.json_dialects.entries import entry, only, stripped
from speechseg.formats.read.json_node import Node

SHORTEST_WORD_MS = 20


def matches(node: Node) -> bool:
    """By its own keys or, in a trimmed copy, by whole-number times that are too long for seconds."""
    words = node.get("words")
    if node.has("segments") or not words.is_list or words.at(0).has("word"):
        return False
    if node.has("audio_url", "acoustic_model", "language_model"):
        return True
    spans = [
        (word.get("start").value, word.get("end").value) for word in map(words.at, range(min(len(words.value), 20)))
    ]
    if not all(type(time) is int for span in spans for time in span):
        return False
    return 2 * sum(end - start >= SHORTEST_WORD_MS for start, end in spans) > len(spans)


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    result = only(nodes)
    words = stripped([entry(word, per_second=1000) for word in result.get("words").objects()])
    yield assemble(name, sort_rows(words), language=language_code(result.get("language_code").text()))
