"""CTM: a row per word. Kaldi's tables turn utterances into recordings, and integer ids into words."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from speechseg.errors import InputError
from speechseg.formats.read.assemble import Result, assemble, by_channel, flatten, sort_rows
from speechseg.formats.read.ctm_rows import CtmRows, best_splitter, is_plausible, is_row, sample_lines
from speechseg.formats.read.draft import Draft, Utterance
from speechseg.formats.read.fields import end_time, is_header, quoted
from speechseg.formats.read.kaldi_tables import KaldiTables, Place, Segment, find_symbols, read_symbols
from speechseg.formats.read.options import ReadOptions, StrPath
from speechseg.formats.read.source import Source
from speechseg.formats.read.turns import Turn, best_turns

FRAME_SLACK = 0.05


def matches(source: Source) -> bool:
    """Half the rows are enough, so that a broken line is reported and the file is not read as prose."""
    split = best_splitter(source)
    rows = [row for row in map(split, sample_lines(source)) if not is_header(row)]
    valid = [row for row in rows if is_row(row)]
    return 2 * len(valid) >= len(rows) and is_plausible(valid, slice(2, 4))


def read(source: Source, options: ReadOptions) -> Iterator[Result]:
    tables = KaldiTables.load(source.path and source.path.parent, options)
    file = PlacedRows(CtmRows(source), tables, options, options.word_symbols, "words.txt")
    warnings = []
    if file.rows.has_integer_ids and not file.symbols:
        warnings.append("every word is an integer; if they are Kaldi's ids, pass words.txt with --word-symbols")
    if options.segments is not None and not file.is_relative:
        warnings.append(f"{options.segments} lists none of the ids as an utterance, so times were not shifted")
    for recording in file.recordings:
        try:
            words = file.drafts(recording)
            if not file.is_relative:
                _label_from_segments(words, tables.utterances.get(recording, []))
            yield assemble(recording, words, warnings=warnings, audio=tables.links(recording))
        except InputError as error:
            yield error


class PlacedRows:
    """A CTM's rows by recording, with times from the start of the recording and symbols in place of ids."""

    def __init__(
        self, rows: CtmRows, tables: KaldiTables, options: ReadOptions, symbols: StrPath | None, usual_name: str
    ) -> None:
        self.rows, self.tables = rows, tables
        if symbols is None and rows.has_integer_ids and rows.path:
            symbols = find_symbols(rows.path.parent, usual_name)
        if symbols is None and rows.has_integer_ids and options.segments is not None:
            symbols = find_symbols(Path(options.segments).parent, usual_name)
        self.symbols = read_symbols(symbols, options.encoding) if symbols else {}
        self._symbols_path = symbols
        ids = rows.ids()
        self.is_relative = any(name in tables.segments for name in ids)
        recordings: dict[str, list[str]] = {}
        for name in ids:
            recordings.setdefault(tables.place(name).recording, []).append(name)
        self.recordings = dict(sorted(recordings.items()))

    def drafts(self, recording: str) -> list[Draft]:
        utterances, loose = [], []
        for name in self.recordings[recording]:
            place, words = self.tables.place(name), self.rows.drafts(name)
            if self.is_relative and not place.segment and recording not in self.tables.utterances:
                raise InputError(f"the utterance {quoted(name)} is not in the segments file", self.rows.name)
            self._relabel(words, place)
            if place.segment:
                _shift(words, place.segment, may_be_absolute=name == place.segment.recording)
                utterances += [Utterance(sort_rows(same), *place.segment[1:3]) for same in by_channel(words)]
            else:
                loose += words
        if not utterances:
            return sort_rows(loose)
        utterances.sort(key=lambda utterance: utterance.start or 0.0)
        return sort_rows(flatten(utterances) + loose) if loose else flatten(utterances)

    def _relabel(self, words: list[Draft], place: Place) -> None:
        if not (self.symbols or place.channel or place.speaker):
            return
        for word in words:
            word.channel, word.speaker = place.channel or word.channel, word.speaker or place.speaker
            if self.symbols and self.rows.has_integer_ids:
                if word.text not in self.symbols:
                    raise InputError(f"the id {quoted(word.text)} is not in {self._symbols_path}", self.rows.name)
                word.text = self.symbols[word.text]


def _shift(words: list[Draft], segment: Segment, may_be_absolute: bool) -> None:
    if not (offset := segment.start):
        return
    if may_be_absolute and segment.end is not None and words:
        # The id names both an utterance and its recording, so only the times can tell which is meant.
        first, last = min(word.start or 0.0 for word in words), max(word.end or 0.0 for word in words)
        if first >= offset - FRAME_SLACK and last > segment.end - offset + FRAME_SLACK:
            return
    for word in words:
        word.start = None if word.start is None else end_time(offset, word.start)
        word.end = None if word.end is None else end_time(offset, word.end)


def _label_from_segments(words: list[Draft], places: list[Place]) -> None:
    """Give the words of a recording-level CTM the speakers and the ends of the utterances that they fall in."""
    turns = [
        Turn(place.segment.start, place.segment.end, place.speaker, place.channel)
        for place in places
        if place.segment and place.segment.start is not None and place.segment.end is not None
    ]
    if not turns:
        return
    for channel in by_channel(words):
        found = best_turns(channel, [turn for turn in turns if turn.channel in (None, channel[0].channel)])
        for word, (turn, following) in zip(channel, pairwise([*found, None]), strict=True):
            if turn:
                word.speaker = word.speaker or turn.speaker
                word.close(None if turn is following else "utterance")
