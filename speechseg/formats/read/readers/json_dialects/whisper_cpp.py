"""whisper.cpp: `transcription[]`, in milliseconds, with `tokens[]` if it was run with -ojf."""

import re
from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.parsing.fields import language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import only
from speechseg.formats.read.readers.json_dialects.whisper import join_pieces, marks_starts_with_spaces

_SPECIAL = re.compile(r"\[_[A-Z]+_\w*\]|<\|[^|]*\|>")


def matches(node: Node) -> bool:
    segments = node.get("transcription")
    return segments.value == [] or segments.at(0).has("offsets")


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    result = only(nodes)
    segments = result.get("transcription").objects()
    language = language_code(result.get("result").get("language").text())
    texts = [segment.get("text").text() for segment in segments]
    if len(texts) > 1 and all(len(text.split()) <= 1 and len(text) < 30 for text in texts):
        # With -ml 1, each segment is one token.
        pieces = [_token(segment, segment) for segment in segments]
        yield assemble(name, join_pieces(pieces, "", marks_starts_with_spaces(pieces)), language=language)
        return
    utterances = []
    for segment, text in zip(segments, texts, strict=True):
        tokens = [_token(token, segment) for token in segment.get("tokens").objects()]
        tokens = [token for token in tokens if not _SPECIAL.fullmatch(token.text)]
        # A token may hold part of a character, and then only the segment's text is whole.
        words = [] if any("\ufffd" in token.text for token in tokens) else join_pieces(tokens, text, True)
        utterances.append(Utterance(words or text_drafts(text, segment.get("speaker").label()), *_span(segment)))
    yield assemble(name, flatten(utterances), language=language)


def _span(node: Node) -> tuple[float | None, float | None]:
    offsets = node.get("offsets")
    return offsets.get("from").time(1000), offsets.get("to").time(1000)


def _token(node: Node, segment: Node) -> WordDraft:
    return WordDraft(
        node.get("text").word(), *_span(node), segment.get("speaker").label(), None, node.get("p").number()
    )
