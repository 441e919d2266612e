"""AssemblyAI: `words[]`, in milliseconds."""

from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, sort_rows
from speechseg.formats.read.parsing.fields import language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import entry, only, stripped

SHORTEST_WORD = 0.02


def matches(node: Node) -> bool:
    """By its own keys or, in a trimmed copy, by times that are too long for seconds."""
    words = node.get("words")
    if node.has("segments") or not words.is_list or words.at(0).has("word"):
        return False
    if node.has("audio_url", "acoustic_model", "language_model"):
        return True
    if ":" in str(words.at(0).get("start").value):
        return False
    spans = [(word.get("start").time(1000), word.get("end").time(1000)) for word in words.objects()[:20]]
    lengths = [end - start for start, end in spans if start is not None and end is not None]
    return 2 * sum(length >= SHORTEST_WORD for length in lengths) > len(lengths)


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    result = only(nodes)
    words = stripped([entry(word, per_second=1000) for word in result.get("words").objects()])
    yield assemble(name, sort_rows(words), language=language_code(result.get("language_code").text()))
