"""Matching sentence-like units (SUs) and counting the ends that fall on the right reference word."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from speechseg.evaluation.boundaries import Counts
from speechseg.evaluation.mdeval.events import Event, covered_words, of_kind
from speechseg.evaluation.mdeval.matching import CROWD, match_in_order, near
from speechseg.evaluation.mdeval.words import TimeMap, Words
from speechseg.evaluation.sentences import SentenceScore, count_by_stretch

EXTENT = 2
"""Only this many last words of an SU take part in matching."""
_UNIT_GAP, _TYPE_BONUS, _END_BONUS, _EPSILON = 0.1, 1.1, 1.001, 1e-8
_SPEECH = ("SEGMENT", "SPEAKER", "SU", "EDIT", "FILLER", "IP", "CB", "A/P", "LEXEME", "NON-LEX")

Region = tuple[float, float]


class _Unit(NamedTuple):
    """An SU placed on the reference's words and clock."""

    event: Event
    first: int
    last: int
    middle: float


def score_units(
    reference: Sequence[Event], system: Sequence[Event], regions: Sequence[Region] | None = None
) -> SentenceScore:
    """Score one channel within `regions`, by default the span of the reference's speech.

    A reference SU counts if it lies wholly in a region, outside NOSCORE and NO_RT_METADATA rows, and is not
    "unannotated". As in md-eval, a channel with no reference SU in its regions is not scored.
    """
    words = Words(reference)
    evaluated = _evaluated_regions(reference, words.words, regions)

    def place(event: Event, start: float, end: float) -> _Unit:
        return _Unit(event, *covered_words(words.middles, start, end), start + (end - start) / 2)

    true = [place(unit, unit.start, unit.end) for unit in of_kind(reference, "SU") if _inside(unit, evaluated)]
    if not true or not words.words:
        return SentenceScore()
    to_reference = TimeMap(words, Words(system))
    found = [place(unit, to_reference(unit.start), to_reference(unit.end)) for unit in of_kind(system, "SU")]
    partner = _match_units(true, found)

    unannotated = [unit.event for unit in true if unit.event.subtype == "unannotated"]
    matched = {at: true[other] for at, other in partner.items() if true[other].event.subtype != "unannotated"}
    unmatched = [
        unit
        for at, unit in enumerate(found)
        if at not in partner
        and _inside(unit.event, evaluated)
        and not any(span.start <= unit.middle <= span.end for span in unannotated)
    ]
    return _count(
        [unit for unit in true if unit.event.subtype != "unannotated"],
        list(matched.values()),
        [found[at] for at in matched],
        unmatched,
        len(words.words),
        to_reference.word_errors,
    )


def _evaluated_regions(
    reference: Sequence[Event], words: Sequence[Event], regions: Sequence[Region] | None
) -> list[Region]:
    speech = of_kind(reference, *_SPEECH)
    if regions is None:
        regions = [(min(event.start for event in speech), max(event.end for event in speech))] if speech else []
    spoken = [*words, *of_kind(reference, "SPEAKER")]
    last_speech = max(((event.end, event.middle) for event in spoken), default=(0.0, 0.0))
    kept = sorted(regions)
    for zone in of_kind(reference, "NOSCORE", "NO_RT_METADATA"):
        if zone.duration > 0:
            # md-eval closes a zone at the speech that follows it, so a final one never closes.
            resumes = zone.end if last_speech > (zone.end, zone.middle) else math.inf
            pieces = (((start, min(end, zone.start)), (max(start, resumes), end)) for start, end in kept)
            kept = [(start, end) for pair in pieces for start, end in pair if start < end]
    return kept


def _inside(event: Event, regions: Sequence[Region]) -> bool:
    at = bisect_right(regions, (event.start + _EPSILON, math.inf))
    return at > 0 and event.end <= regions[at - 1][1] + _EPSILON


def _match_units(true: Sequence[_Unit], found: Sequence[_Unit]) -> dict[int, int]:
    ending_at = defaultdict(list)
    for at, unit in enumerate(found):
        ending_at[unit.last].append(at)
    first_ending_at = {unit.last: at for at, unit in reversed(list(enumerate(true)))}

    def candidates(index: int) -> Iterator[tuple[int, float]]:
        unit = true[index]
        first = max(unit.first, unit.last - EXTENT + 1)
        size = unit.last - first + 1
        lasts = range(unit.last - EXTENT, unit.last + EXTENT + 1)
        others = sorted(at for last in lasts for at in ending_at.get(last, ()))
        # Units that end on one word are told apart by their order alone.
        rank = index - first_ending_at[unit.last]
        for at in near(others, others[0] + rank) if len(others) > CROWD else others:
            other = found[at]
            overlap = min(unit.last, other.last) - max(first, other.first, other.last - EXTENT + 1) + 1 + _UNIT_GAP
            if overlap >= 0:
                overlap *= _TYPE_BONUS if unit.event.subtype == other.event.subtype else 1
                overlap *= _END_BONUS if unit.last == other.last else 1
                yield at, overlap * max(size, _EPSILON) / (size + _UNIT_GAP)

    return match_in_order([0.0] * len(true), [0.0] * len(found), candidates)


def _count(
    true: Sequence[_Unit],
    true_matched: Sequence[_Unit],
    found_matched: Sequence[_Unit],
    found_unmatched: Sequence[_Unit],
    words: int,
    word_errors: int,
) -> SentenceScore:
    """An end is hit when a matched system SU ends on the same reference word."""

    def ends(units: Sequence[_Unit]) -> Counter[int]:
        return Counter(max(unit.last, 0) for unit in units)

    def typed_ends(units: Sequence[_Unit]) -> Counter[tuple[int, str]]:
        return Counter((max(unit.last, 0), unit.event.subtype) for unit in units)

    found = [*found_matched, *found_unmatched]
    hits = ends(true) & ends(found_matched)
    misses, false_alarms = ends(true) - hits, ends(found) - hits
    right = Counter(kind for _, kind in (typed_ends(true_matched) & typed_ends(found_matched)).elements())
    in_true, in_found = (Counter(unit.event.subtype for unit in units) for units in (true, found))
    return SentenceScore(
        Counts(hits.total(), misses.total(), false_alarms.total(), words),
        {
            kind: Counts(right[kind], in_true[kind] - right[kind], in_found[kind] - right[kind], words)
            for kind in sorted(in_true | in_found)
        },
        hits.total() - right.total(),
        words,
        word_errors,
        count_by_stretch(words, hits.elements(), misses.elements(), false_alarms.elements()),
    )
