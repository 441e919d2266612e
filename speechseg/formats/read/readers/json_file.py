"""JSON of any producer: finds whose it is, and lets that module read it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from types import ModuleType

from speechseg.errors import InputError
from speechseg.formats.read.assembly.assemble import Result, assemble
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.parsing.fields import numbered_rows, quoted
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.parsing.json_text import parse_values
from speechseg.formats.read.readers.json_dialects import (
    assemblyai,
    aws,
    deepgram,
    google,
    lhotse,
    saved_result,
    vosk,
    whisper,
    whisper_cpp,
    word_list,
)

# In the order in which they are tried: the last two accept much that the others hold too.
DIALECTS = (saved_result, lhotse, aws, deepgram, google, whisper_cpp, assemblyai, vosk, whisper, word_list)
STREAMING = (saved_result, lhotse)
"""These name their recordings, so a file of them may be any size, and one bad line spoils no other."""
WRAPPER_DEPTH = 3


# A code fence or a comment above an object is an error to report, and no reason to read the file as prose.
_OBJECT = re.compile(r"""\s*+(?:(?:```|//).*+\s*+)?(?:\[\s*+)*+(?:\{\s*+(?:["'][^\n"']*+["']\s*+:|\})|\]\s*+$)""")
_LIST_OF_WORDS = re.compile(r'\s*+\[\s*+\[?\s*+"[^"\n]*+"\s*+(?:,\s*+["0-9n]|\]\s*+$)|\s*+\[{9}')


def matches(source: InputFile) -> bool:
    return bool(_OBJECT.match(source.head) or _LIST_OF_WORDS.match(source.head))


def names_recordings(source: InputFile) -> bool:
    return '"recording"' in source.head or '"recording_id"' in source.head


def read(source: InputFile, options: ReadOptions) -> Iterator[Result]:
    if names_recordings(source) and (dialect := _streaming_dialect(source)):
        yield from dialect.read(_line_nodes(source.lines()), source.stem)
        return
    values, warnings = parse_values(source.text())
    nodes = [Node(value, line if len(values) > 1 else None) for line, value in values]
    for result in read_nodes(nodes, source.stem):
        yield result if isinstance(result, InputError) else replace(result, warnings=(*warnings, *result.warnings))


def _streaming_dialect(source: InputFile) -> ModuleType | None:
    """The dialect, if the first line is a whole object of one that can be read line by line."""
    first = source.first_line()
    try:
        values = parse_values(first)[0] if first.startswith("{") else []
    except InputError:
        # A broken first line is one bad recording, if the others are ours.
        return saved_result if re.match(r'\{"version": ?[0-9]+, ?"recording":', first) else None
    return next((dialect for dialect in STREAMING if values and dialect.matches(Node(values[0][1]))), None)


def _line_nodes(lines: Iterable[str]) -> Iterator[Node | InputError]:
    for line_number, line in numbered_rows(lines):
        try:
            yield from (Node(value, line_number) for _, value in parse_values(line, line_number)[0])
        except InputError as error:
            yield error


def read_nodes(nodes: list[Node], name: str) -> Iterator[Result]:
    """The recordings in a sequence of values. A list counts as its items, and wrappers around a result are ignored."""
    if len(nodes) == 1 and nodes[0].is_list:
        nodes = nodes[0].items()
    if not nodes:
        yield assemble(name, [])
        return
    for depth in range(WRAPPER_DEPTH + 1):
        for first in nodes[:20]:
            for keys, inner in _below(first, depth):
                if dialect := _dialect(inner.at(0) if inner.is_list and depth else inner):
                    yield from dialect.read([each for node in nodes for each in _unwrapped(node, keys)], name)
                    return
    if (error := nodes[0].get("error", "err_msg", "FailureReason")).value:
        raise InputError(f"holds a recogniser's error, not a transcript: {quoted(error.value)}")
    raise InputError("is JSON, but not a transcript in any layout that is known")


def _dialect(node: Node) -> ModuleType | None:
    return next((dialect for dialect in DIALECTS if dialect.matches(node)), None)


def _below(node: Node, depth: int) -> Iterator[tuple[tuple[str, ...], Node]]:
    """The objects, and lists of objects, that lie `depth` keys below a node."""
    if depth == 0:
        yield (), node
    elif isinstance(node.value, Mapping):
        for key in node.value:
            if (child := node.get(key)).is_object or child.at(0).is_object:
                yield from (((key, *keys), inner) for keys, inner in _below(child, depth - 1))


def _unwrapped(node: Node, keys: tuple[str, ...]) -> list[Node]:
    for key in keys:
        node = node.get(key)
    if keys and (node.is_list or node.value is None):
        return node.items()
    return [node]
