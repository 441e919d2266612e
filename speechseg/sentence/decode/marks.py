"""The input's own punctuation as evidence about sentence ends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speechseg.language.marks import COMMAS
from speechseg.prose import bare_stretches, is_written, marked_ends, split_prose
from speechseg.prose.marked import MarkReader
from speechseg.prose.shape import shape
from speechseg.prose.unmarked import lost_mark
from speechseg.sentence.method import NONE
from speechseg.transcript import Word

# All of these are added to the log-odds of a sentence end.
# --marks hint: at a mark that ends a sentence, and where punctuated input has no mark. A recogniser hears the same
# pauses as the model, so even good marks add little that is new.
HINT_MARKED, HINT_UNMARKED = 0.8, -0.7
# Hints count from a tenth to fully as their agreement with the model, as an F1, rises over this range. A short
# recording is assumed to be near USUAL_AGREEMENT, as if that had been seen at AGREEMENT_PRIOR marks.
POOR_AGREEMENT, GOOD_AGREEMENT, USUAL_AGREEMENT, AGREEMENT_PRIOR = 0.52, 0.8, 0.7, 10
# --marks keep, where punctuated input has no end: only a model that is about 99% sure adds one.
KEEP_UNMARKED = -5.0
# Before a capital that only a sentence start explains: "the bus was late We walked".
LOST_MARK = 4.0
# In words.
SHORTEST_RUN_ON = 7
# Input counts as punctuated as its marks rise from the first to the second share of the ends that the model expects.
SPARSE_MARKS, FULL_MARKS = 0.3, 0.6

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Marks:
    """What one channel's punctuation says, with an entry per gap."""

    ends: NDArray[np.int8]
    """The sentence ends that it states."""
    commas: Mask
    false_stops: Mask
    """End marks that end nothing, as in "Prof."."""
    lost: Mask
    bare: Mask
    """Stretches whose marks were evidently left out."""
    written: bool = False
    """It is prose, whose marks and layout give every end outside `bare`."""

    @classmethod
    def of(cls, words: Sequence[Word], language: str | None, prose: bool = True) -> Marks:
        """Read the marks. Without `prose`, written text is treated like any transcript."""
        written = prose and is_written(words, language)
        ends = split_prose(words, language) if written else marked_ends(words, language)
        commas, false_stops, lost, bare = np.zeros((4, len(words)), np.bool_)
        capitals = []
        for place, word in enumerate(words):
            if not word.text[-1:].isalnum():
                commas[place] = word.text.endswith(tuple(COMMAS))
                false_stops[place] = not ends[place] and bool(shape(word.text).mark)
            elif place and word.text.istitle() and not ends[place - 1]:
                capitals.append(place)
        run_on_starts = []
        if not written and (capitals or (ends.any() and any(word.text.istitle() for word in words))):
            text = MarkReader(words, language)
            lost[[place - 1 for place in capitals if lost_mark(text, place - 1)]] = True
            if text.usage.cased:
                run_on_starts = [place for place in (0, *np.flatnonzero(ends[:-1]) + 1) if text.shapes[place].lower]
        if ends.any():
            for stretch in bare_stretches(words, ends):
                bare[stretch.start : stretch.stop] = True
            # A sentence that lost one mark may have lost more, and so may one that has neither capital nor comma.
            sentence = np.cumsum(ends != NONE) - (ends != NONE)
            run_ons = np.setdiff1d(sentence[run_on_starts], sentence[commas])
            careless = np.union1d(sentence[lost], run_ons[np.bincount(sentence)[run_ons] >= SHORTEST_RUN_ON])
            bare |= np.isin(sentence, careless) & (ends == NONE)
        else:
            bare[:] = True
        return cls(ends, commas, false_stops, lost, bare, written)

    def trust(self, end: NDArray[np.floating]) -> NDArray[np.floating]:
        """How much a missing mark says at each gap, from 0 to 1, given the model's probabilities of an end."""
        marked = ~self.bare
        # Commas count too, since someone who writes long sentences uses more of them.
        found = np.count_nonzero(self.ends) + np.count_nonzero(self.commas & marked) / 2
        share = 1.0 if self.written else found / max(float(end[marked].sum()), 1.0)
        return marked * np.interp(share, (SPARSE_MARKS, FULL_MARKS), (0.0, 1.0))

    def quality(self, end: NDArray[np.floating]) -> float:
        """How much these marks are worth as hints, up to 1. Recognisers differ by 15 points of F1 in theirs."""
        marks = self.ends != NONE
        agreed = 2 * (end[marks].sum() + USUAL_AGREEMENT * AGREEMENT_PRIOR)
        agreement = agreed / (end[marks | ~self.bare].sum() + marks.sum() + 2 * AGREEMENT_PRIOR)
        return float(np.interp(agreement, (POOR_AGREEMENT, GOOD_AGREEMENT), (0.1, 1.0)))

    def evidence(self, end: NDArray[np.floating], keep: bool) -> NDArray[np.floating]:
        """What the marks add to the log-odds of an end at each gap."""
        quality = self.quality(end)
        unmarked = KEEP_UNMARKED if keep else HINT_UNMARKED * quality
        shift = self.trust(end) * unmarked
        shift[self.false_stops] = unmarked
        if not keep:
            shift[self.commas] = 0
        shift[self.lost] = LOST_MARK
        shift[self.ends != NONE] = HINT_MARKED * quality
        return shift
