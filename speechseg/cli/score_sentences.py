"""What `score sentences` takes from its files: labelled words to align, or timed events for md-eval's rule."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from speechseg.cli import messages
from speechseg.cli.score_inputs import match_recordings, read_side
from speechseg.errors import InputError, UsageError
from speechseg.evaluation.mdeval.events import Event
from speechseg.evaluation.mdeval.units import Region, score_units
from speechseg.evaluation.sentences import SENTENCE_TYPES, Channel, SentenceScore, merge_channels, score_channel
from speechseg.formats.read import ReadOptions, detect_format, find_inputs, read_rttm_rows, read_uem
from speechseg.tokens import token
from speechseg.training.labels import Ends, sentence_labels
from speechseg.transcript import Sentence, Transcript, Word

Item = TypeVar("Item")
Side = dict[str, dict[str, Item]]
"""By recording, then by channel in lower case; "" where the format has no channels."""
_NO_WORDS = Channel((), np.zeros(0, np.int8))


class SentenceJob:
    """A reference, and the rule by which hypotheses are scored against it."""

    def __init__(
        self,
        reference: Path,
        hypothesis: Path,
        uem: Path | None,
        ends: Ends,
        language: str | None,
        encoding: str | None,
    ) -> None:
        self._options, self._language, self._uem = ReadOptions(encoding=encoding), language, uem
        # A data directory would otherwise be read from its CTM, which seldom has the marks.
        is_data_directory = (reference / "text").is_file() and find_inputs([reference]) == [reference]
        self._path = reference / "text" if is_data_directory else reference
        self._by_md_eval = uem is not None or (ends != "utterances" and self._all_rttm(reference, hypothesis))
        self.settings: dict[str, object] = {"reference": str(reference), "hypothesis": str(hypothesis), "ends": ends}
        self.settings["language"] = language or "the input's"
        if self._by_md_eval:
            self.settings |= {"rule": "exact SU ends, as md-eval -w -W -t 1.0 -l 2", "uem": uem and str(uem)}
            self._regions = {(n, c.lower()): spans for (n, c), spans in (read_uem(uem) if uem else {}).items()}
            self._events = self._read_events(self._path, ends)
        else:
            self.settings["rule"] = "words aligned as by sclite; the end of each channel is not scored"
            self._channels = self._read_channels(self._path, ends)
            if not any(self._channels.values()):
                raise InputError("has no words to score against", self._path)

    def score(self, hypothesis: Path, curve: bool = False) -> dict[str, SentenceScore]:
        if curve and self._by_md_eval:
            raise UsageError("--curve cannot be used with md-eval's rule (RTTM files, or --uem)")
        scores = self._score_events(hypothesis) if self._by_md_eval else self._score_channels(hypothesis, curve)
        if not any(score.ends.reference for score in scores.values()):
            if self._by_md_eval:
                raise InputError("has no sentence unit in the regions to score", self._path)
            messages.warn("marks no sentence end to find; --ends utterances uses its utterances", str(self._path))
        return scores

    def _score_channels(self, hypothesis: Path, curve: bool) -> dict[str, SentenceScore]:
        found = match_recordings(self._channels, self._path, self._read_channels(hypothesis, "marks"), hypothesis)
        scores = {}
        for name, true in self._channels.items():
            ours = found[name] or dict.fromkeys(true, _NO_WORDS)
            if curve and any(len(one.probabilities) != len(one.words) for one in ours.values()):
                raise InputError("--curve needs the JSON Lines of `speechseg segment --posteriors`", hypothesis)
            if min(len(true), len(ours)) == 1 and not true.keys() & ours.keys():
                true, ours = ({"": _mixed(side)} for side in (true, ours))
            pairs = self._pair_channels(name, true or dict.fromkeys(ours, _NO_WORDS), ours, hypothesis)
            scores[name] = sum((score_channel(*pair, curve) for pair in pairs.values()), SentenceScore())
        return scores

    def _score_events(self, hypothesis: Path) -> dict[str, SentenceScore]:
        found = match_recordings(self._events, self._path, self._read_events(hypothesis, "marks"), hypothesis)
        scores = {}
        for name, true in self._events.items():
            scores[name] = SentenceScore()
            for channel, (events, ours) in self._pair_channels(name, true, found[name], hypothesis).items():
                if not any(event.kind == "LEXEME" for event in events):
                    raise InputError(f"{name} has no LEXEME rows, and SU ends are counted on words", self._path)
                scores[name] += score_units(events, ours, self._regions_of(name, channel))
        return scores

    def _pair_channels(
        self, recording: str, true: Mapping[str, Item], ours: Mapping[str, Item], hypothesis: Path
    ) -> dict[str, tuple[Item, Item]]:
        if len(true) == len(ours) == 1:
            ours = dict(zip(true, ours.values(), strict=True))
        for lacking, path, other in ((ours, hypothesis, true), (true, self._path, ours)):
            if missing := sorted(other.keys() - lacking.keys()):
                raise InputError(f"lacks channel {missing[0].upper()} of {recording}, which the other side has", path)
        return {channel: (true[channel], ours[channel]) for channel in true}

    def _regions_of(self, recording: str, channel: str) -> list[Region] | None:
        if (recording, channel) in self._regions:
            return self._regions[recording, channel]
        # A UEM may name the audio file, with its folder and extension.
        spans = [
            span
            for (name, listed), regions in self._regions.items()
            if recording in (name, re.sub(r".*/|\.[^.]*$", "", name)) and channel in (listed, "")
            for span in regions
        ]
        if self._uem and not spans:
            messages.warn(f"has no region for {recording} {channel.upper()}, so all of it is scored", str(self._uem))
        return spans or None

    def _all_rttm(self, *paths: Path) -> bool:
        return all(
            str(f) != "-" and f.is_file() and detect_format(f, self._options) == "rttm" for f in find_inputs(paths)
        )

    def _read_channels(self, path: Path, ends: Ends) -> Side[Channel]:
        return {
            name: labelled_channels(one, ends, self._language) for name, one in read_side(path, self._options).items()
        }

    def _read_events(self, path: Path, ends: Ends) -> Side[list[Event]]:
        events: Side[list[Event]] = defaultdict(lambda: defaultdict(list))
        if ends != "utterances" and self._all_rttm(path):
            for row in (row for file in find_inputs([path]) for row in read_rttm_rows(file)):
                event = Event(row.kind, row.start, row.duration, row.subtype or "", (row.word or "").lower())
                events[row.recording][row.channel.lower()].append(event)
            return events
        for name, channels in self._read_channels(path, ends).items():
            if any(channel.words[0].start is None for channel in channels.values()):
                raise InputError(f"{name} has no word times, which md-eval's rule needs", path)
            events[name] = {label: _events(channel) for label, channel in channels.items()}
        return events


def labelled_channels(transcript: Transcript, ends: Ends, language: str | None = None) -> dict[str, Channel]:
    """Each channel's words and sentence ends. Where a format stores whole sentences, those are the ends."""
    if transcript.sentences and ends != "utterances":
        stored: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in transcript.sentences:
            if sentence.words:
                stored[(sentence.channel or "").lower()].append(sentence)
        return {label: Channel.of(sentences) for label, sentences in stored.items()}
    labelled = zip(transcript.channels().items(), sentence_labels(transcript, ends, language), strict=True)
    return {(label or "").lower(): Channel(words, labels) for (label, words), labels in labelled}


def _mixed(channels: Mapping[str, Channel]) -> Channel:
    return merge_channels(list(channels.values())) if len(channels) > 1 else next(iter(channels.values()))


def _events(channel: Channel) -> list[Event]:
    """The LEXEME and SU rows that an RTTM file of this channel would have."""

    def spanning(first: Word, last: Word, kind: str, subtype: str) -> Event:
        return Event(kind, first.start or 0.0, max((last.end or 0.0) - (first.start or 0.0), 0.0), subtype)

    words, names = channel.words, {number: name for name, number in SENTENCE_TYPES.items()}
    events = [replace(spanning(word, word, "LEXEME", "lex"), word=token(word.text)) for word in words]
    lasts = np.flatnonzero(channel.ends).tolist()
    firsts = [0, *(last + 1 for last in lasts)]
    return events + [
        spanning(words[a], words[b], "SU", names[channel.ends[b]]) for a, b in zip(firsts, lasts, strict=False)
    ]
