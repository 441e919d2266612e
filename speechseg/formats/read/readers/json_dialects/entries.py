"""What the producers have in common: an entry for each word, or else the text of a stretch."""

from collections.abc import Sequence

from speechseg.formats.read.assembly.draft import WordDraft
from speechseg.formats.read.parsing.json_node import Node

WORD_KEYS = ("word", "text", "token", "content")
START_KEYS = ("start", "start_time", "startTime", "begin")
END_KEYS = ("end", "end_time", "endTime")
SPEAKER_KEYS = ("speaker", "speaker_label", "speaker_id")


def span(node: Node, per_second: int = 1) -> tuple[float | None, float | None]:
    start, end = node.get(*START_KEYS).time(per_second), node.get(*END_KEYS).time(per_second)
    if start is None and end is None and (pair := node.get("timestamp")).is_list:
        return pair.at(0).time(per_second), pair.at(1).time(per_second)
    return start, node.get("duration").end_after(start) if end is None and per_second == 1 else end


def entry(node: Node, speaker: str | None = None, channel: str | None = None, per_second: int = 1) -> WordDraft:
    """A word with its white space still on it. `speaker` and `channel` serve where the entry has none."""
    return WordDraft(
        node.get("punctuated_word").text() or node.get(*WORD_KEYS).word(),
        *span(node, per_second),
        node.get(*SPEAKER_KEYS).label() or speaker,
        node.get("channel").label() or channel,
        node.get("confidence", "probability", "score", "conf").number(),
    )


def stripped(entries: Sequence[WordDraft]) -> list[WordDraft]:
    """The entries that are not blank, without the white space around them."""
    for word in entries:
        word.text = word.text.strip()
    return [word for word in entries if word.text]


def only(nodes: Sequence[Node]) -> Node:
    if len(nodes) > 1:
        raise nodes[1].error("a second result follows the first; keep each recording's result in a file of its own")
    return nodes[0]
