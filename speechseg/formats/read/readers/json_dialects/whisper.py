"""Whisper and its relatives: `segments[]`, each with `words[]` or with only its text."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from speechseg.formats.read.assembly.assemble import Result, assemble, flatten, sort_rows
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import is_unspaced, need_no_space, text_drafts
from speechseg.formats.read.parsing.fields import checked_word, language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import SPEAKER_KEYS, START_KEYS, entry, only, span, stripped

_LISTS = ("segments", "chunks", "utterances")
LONGEST_GAP = 12
"""In characters, between two words of a text."""


def matches(node: Node) -> bool:
    """A whole result, or one segment of a sequence."""
    if node.get(*_LISTS).is_list or node.get("words", "word_segments").is_list:
        return True
    text = node.get("text").value
    if not isinstance(text, str) or node.has("word"):
        return False
    return len(text.split()) > 1 or node.has("seek", "tokens") or node.value == {"text": text}


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    language = language_code(nodes[0].get("language", "language_code").text())
    segments = nodes
    if nodes[0].has(*_LISTS):
        result = only(nodes)
        segments = result.get(*_LISTS).objects()
        # OpenAI's service lists the words apart from the segments.
        if not segments or (result.get("words", "word_segments").value and not any(s.has("words") for s in segments)):
            segments = [result]
    entries = [_entries(segment) for segment in segments]
    leading_spaces = marks_starts_with_spaces([word for words in entries for word in words])
    utterances = []
    for segment, words in zip(segments, entries, strict=True):
        if not (words or segment.has("text", "transcript", "words", *_LISTS)):
            raise segment.error('the segment has neither "text" nor "words"')
        text = segment.get("text", "transcript").text()
        words = join_pieces(words, text, leading_spaces)
        _restore_marks(words, text)
        if len(segments) == 1 and not segment.has(*START_KEYS):
            words = sort_rows(words)
        labels = segment.get(*SPEAKER_KEYS).label(), segment.get("channel").label()
        utterances.append(Utterance(words or text_drafts(text, *labels), *span(segment)))
    yield assemble(name, flatten(utterances), "tokens" if any(entries) else "captions", language=language)


def _restore_marks(words: list[WordDraft], text: str) -> None:
    """OpenAI's service lists bare words and punctuates only its text. Nothing changes unless the two agree."""
    if not all(word.text[0].isalnum() and word.text[-1].isalnum() for word in words):
        return
    gaps, position = [], 0
    for word in words:
        found = text.find(word.text, position, position + len(word.text) + LONGEST_GAP)
        if found < 0:
            return
        gaps.append(text[position:found])
        position = found + len(word.text)
    gaps.append(text[position:])
    if not words or any(map(str.isalnum, "".join(gaps))) or len(gaps[-1]) > LONGEST_GAP:
        return
    words[0].text = gaps[0].lstrip() + words[0].text
    for word, following, gap in zip(words, words[1:], gaps[1:], strict=False):
        closing, space, opening = gap.rpartition(" ") if " " in gap else (gap, "", "")
        word.text, following.text = word.text + closing.rstrip(), opening + following.text
        word.space_after = bool(space) or not gap.isprintable() or (word.space_after and not gap)
        word.text = word.text.strip()
    words[-1].text += gaps[-1].rstrip()


def _entries(segment: Node) -> list[WordDraft]:
    words = [
        entry(word, channel=segment.get("channel").label()) for word in segment.get("words", "word_segments").objects()
    ]
    # Where only some words have a label, the diariser placed the others nowhere, and that is kept.
    if not any(word.speaker for word in words):
        for word in words:
            word.speaker = segment.get(*SPEAKER_KEYS).label()
    return words


def marks_starts_with_spaces(entries: Sequence[WordDraft]) -> bool:
    """Whether a word's first entry starts with a space, so that an entry without one continues a word."""
    spaced = [word.text[0] == " " for word in entries if word.text.strip() and not is_unspaced(word.text.strip()[0])]
    return 3 * sum(spaced) > len(spaced)


def join_pieces(entries: list[WordDraft], text: str, leading_spaces: bool) -> list[WordDraft]:
    """Whole words from entries, some of which may be parts of words, as "l" and "'any" are."""
    pieces = [word.text for word in entries]
    starts = [
        not leading_spaces or piece[:1].isspace() or before[-1:].isspace() for before, piece in pairwise([" ", *pieces])
    ]
    bare = ["".join(piece.split()) for piece in pieces]
    if not leading_spaces and any(map(is_unspaced, text)) and "".join(bare) == "".join(text.split()):
        # In Chinese or Japanese few entries have spaces, so only the text shows where a Latin word is cut in two.
        spaces = set(accumulate(map(len, text.split()), initial=0))
        starts = [offset in spaces for offset in accumulate(map(len, bare), initial=0)][:-1]
    words: list[WordDraft] = []
    for word, is_start in zip(entries, starts, strict=True):
        if not stripped([word]):
            continue
        last = words[-1] if words else None
        if last is None or is_start:
            words.append(word)
        elif not any(map(str.isalnum, word.text)):
            # A mark's times are those of the pause after the word.
            last.text = checked_word(last.text + word.text)
        elif is_unspaced(word.text[0]) or is_unspaced(last.text[-1]) or need_no_space(last.text, word.text):
            last.space_after = False
            words.append(word)
        else:
            last.text, last.end = checked_word(last.text + word.text), last.end if word.end is None else word.end
            if last.confidence is not None and word.confidence is not None:
                last.confidence = min(last.confidence, word.confidence)
    return words
