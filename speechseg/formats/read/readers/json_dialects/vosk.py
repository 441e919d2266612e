"""Vosk: an object for each utterance, with its words under `result`."""

from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import entry, stripped


def _best(node: Node) -> Node:
    return node.get("alternatives").at(0) if node.has("alternatives") else node


def matches(node: Node) -> bool:
    best = _best(node)
    if best.get("result").is_list:
        return best.has("text") or best.get("result").at(0).has("word")
    # Silence at the start gives objects with an empty text and nothing else.
    return node.has("partial") or node.value == {"text": ""} or (best is not node and best.has("text"))


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    utterances = []
    for node in nodes:
        best = _best(node)
        if not (best.has("result", "text") or node.has("partial")):
            raise node.error('expected a Vosk result, with "result", "text" or "partial"')
        words = stripped([entry(word) for word in best.get("result").objects()])
        utterances.append(Utterance(words or text_drafts(best.get("text").text())))
    yield assemble(name, flatten(utterances))
