"""md-eval's word alignment, and the map from system time to reference time that follows from it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from speechseg.evaluation.alignment import Alignment, align_words
from speechseg.evaluation.mdeval.events import Event, covered_words, of_kind
from speechseg.evaluation.mdeval.matching import CROWD, match_in_order, near

WORD_GAP = 1.0
"""Words further apart than this many seconds never match."""
_ONE_WORD = re.compile(r"[^-]+|mm-hmm|uh-huh|um-hmm")
_COMPOUND = re.compile(r"(.+)-(.+)")
_SPECIAL_WORDS = ("fp", "frag", "un-lex", "for-lex")
_ANNOTATIONS = ("EDIT", "FILLER", "IP", "SU")


class Words:
    """One side's words by midpoint, with the annotations that each carries."""

    def __init__(self, events: Sequence[Event]) -> None:
        self.words = of_kind((part for event in events if event.kind == "LEXEME" for part in _parts(event)), "LEXEME")
        self.middles = [word.middle for word in self.words]
        self.annotations: list[dict[str, str]] = [{} for _ in self.words]
        for event in of_kind(events, *_ANNOTATIONS) if self.words else ():
            first, last = covered_words(self.middles, event.start, event.end)
            for word in (last,) if event.kind in ("SU", "IP") else range(first, last + 1):
                self.annotations[word][event.kind] = event.subtype


class TimeMap:
    """Moves a system time so that it keeps its place among the matched words."""

    def __init__(self, reference: Words, system: Words) -> None:
        matched = _match_words(reference, system)
        self._pairs = [(system.words[ours], reference.words[theirs]) for ours, theirs in matched.items()]
        self._latest_end = list(accumulate((word.end for word, _ in self._pairs), max))
        wrong = sum(_spelling_score(theirs, ours) <= -0.5 for ours, theirs in self._pairs)
        self.word_errors = wrong + len(reference.words) + len(system.words) - 2 * len(matched)

    def __call__(self, time: float) -> float:
        right = bisect_left(self._latest_end, time)
        left = min(right, len(self._pairs) - 1)
        while left >= 0 and self._pairs[left][0].start > time:
            left -= 1
        anchors = []
        if left >= 0:
            word, partner = self._pairs[left]
            anchors.append((word.start, partner.start) if word.end > time else (word.end, partner.end))
        if right < len(self._pairs):
            word, partner = self._pairs[right]
            anchors.append((word.end, partner.end) if word.start < time else (word.start, partner.start))
        if not anchors:
            return time
        (early, early_partner), (late, late_partner) = anchors[0], anchors[-1]
        if early == late:
            return early_partner + (time - early)
        return early_partner + (time - early) * (late_partner - early_partner) / (late - early)


def _parts(event: Event) -> list[Event]:
    """A word, cut in two at its last inner hyphen. All ordinary subtypes become "lex"."""
    word = replace(event, subtype=event.subtype if event.subtype in _SPECIAL_WORDS else "lex")
    compound = None if _ONE_WORD.fullmatch(word.word) else _COMPOUND.fullmatch(word.word)
    if compound is None:
        return [word]
    half = word.duration / 2
    return [
        replace(word, word=part, start=word.start + n * half, duration=half) for n, part in enumerate(compound.groups())
    ]


def _match_words(reference: Words, system: Words) -> dict[int, int]:
    latest_end = list(accumulate((word.end for word in system.words), max))
    earliest_start = list(accumulate((word.start for word in reversed(system.words)), min))[::-1]

    starts, ends = np.array([word.start for word in system.words]), np.array([word.end for word in system.words])

    @cache
    def by_spelling() -> Alignment:
        return align_words(*([word.word for word in side.words] for side in (reference, system)))

    def candidates(index: int) -> Iterator[tuple[int, float]]:
        word, annotations = reference.words[index], reference.annotations[index]
        first = bisect_left(latest_end, word.start - 1.01 * WORD_GAP)
        window = slice(first, bisect_right(earliest_start, word.end + 1.01 * WORD_GAP))
        overlaps = np.minimum(word.end, ends[window]) - np.maximum(word.start, starts[window]) + WORD_GAP
        others: Any = first + np.flatnonzero(overlaps > 0)
        for other in map(int, near(others, by_spelling().last[index]) if len(others) > CROWD else others):
            heard, noted = system.words[other], system.annotations[other]
            bonus = 0.0
            for kind in _ANNOTATIONS:
                if kind in annotations and kind in noted:
                    bonus += 0.02 if annotations[kind] == noted[kind] else 0.01
            yield other, bonus + _spelling_score(word, heard)

    deletions, insertions = ([_unmatched_score(word) for word in side.words] for side in (reference, system))
    return match_in_order(deletions, insertions, candidates)


def _spelling_score(reference: Event, system: Event) -> float:
    types = reference.subtype, system.subtype
    if types[0] == types[1]:
        if reference.word == system.word or types[0] in ("fp", "frag"):
            return 0.0
        if types[0] != "lex":
            return -0.1 * _weight(reference)
    elif set(types) == {"lex", "frag"}:
        fragment, whole = (reference, system) if types[0] == "frag" else (system, reference)
        if (letters := fragment.word.strip("-")) and letters in whole.word:
            return 0.0
    return -max(_weight(reference), _weight(system))


def _unmatched_score(word: Event) -> float:
    return -_weight(word) if word.subtype == "lex" else -0.2 * _weight(word)


def _weight(word: Event) -> int:
    return 1 if _ONE_WORD.fullmatch(word.word.strip("-")) else 2
