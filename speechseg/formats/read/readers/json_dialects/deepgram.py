"""Deepgram: `results.channels[].alternatives[0].words[]`. Its utterances and paragraphs only repeat them."""

from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, sort_rows
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.parsing.fields import language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import entry, only, stripped


def matches(node: Node) -> bool:
    return node.get("results").get("channels").is_list


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    channels = only(nodes).get("results").get("channels")
    words = []
    for index, channel in enumerate(channels.objects()):
        label = str(index) if len(channels.value) > 1 else None
        best = channel.get("alternatives").at(0)
        entries = stripped([entry(word, channel=label) for word in best.get("words").objects()])
        words += entries or text_drafts(best.get("transcript").text(), channel=label)
    yield assemble(name, sort_rows(words), language=language_code(channels.at(0).get("detected_language").text()))
