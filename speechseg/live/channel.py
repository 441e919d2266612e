"""One channel of a live stream: when to run the model, and when a sentence's end is sure enough to be final."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from speechseg.cuts import length_cuts
from speechseg.live.reading import HISTORY_WORDS, Guess, Reading, WindowReader
from speechseg.prose import has_end_mark
from speechseg.prosody.timeline import Timeline
from speechseg.render.sentences import build_sentences
from speechseg.sentence.calibration.logistic import logit
from speechseg.sentence.decode.decoder import Labels
from speechseg.sentence.decode.speakers import STRAY_PAUSE
from speechseg.sentence.method import NONE, QUESTION, STATEMENT
from speechseg.transcript import Sentence, Word

if TYPE_CHECKING:
    from speechseg.live.audio import RecentAudio

# To be final at once, an end needs log-odds MARGIN above the threshold. That falls to zero as the words after it reach
# a share of the delay. A LONG_PAUSE runs the model without waiting. All three were chosen on Earnings-21 dev.
MARGIN, SETTLED_SHARE, LONG_PAUSE = 2.0, 3 / 8, 0.8
# Silence counts as a word heard for each so many seconds. It is looked at in steps, and in the end closes anything.
WORD_SECONDS, SILENCE_STEP, LONGEST_SILENCE = 0.4, 0.2, 5.0
# The decoder sees this many final words too, from which it learns whether the input has marks and capitals.
PAST_WORDS = 30
# A sentence is cut for length at this many words whatever the options, which bounds memory and delay.
MOST_OPEN_WORDS = 150


class Channel:
    """Its recent words. Those from `first_open` on are in no final sentence yet."""

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self.words: list[Word] = []
        self.interim: Sequence[Word] = ()
        self.silence = 0.0
        """Seconds for which nothing has been said after the last word, interim or not."""
        self.first_open = self._undecided = 0
        self._guesses: list[Guess] = []
        """For each word before `_undecided`, as is `_labels`."""
        self._labels: list[int] = []
        self._judged_silence = 0.0

    @property
    def is_open(self) -> bool:
        return self.first_open < len(self.words)

    def add(self, word: Word) -> None:
        self.words.append(word)
        self.silence = self._judged_silence = 0.0

    def is_due(self) -> bool:
        """Whether to run the model now. Running it for every word would cost five times as much and gain little."""
        if not self.is_open:
            return False
        words, last = self.words, self.words[-1]
        if self.silence:
            grown = self.silence - self._judged_silence >= SILENCE_STEP * max(1.0, self._judged_silence)
            return grown or self.silence >= LONGEST_SILENCE
        if len(words) - 1 - self._undecided >= self.delay or last.sentence_end or last.closes:
            return True
        if not last.text[-1].isalnum() and has_end_mark(last.text):
            return True
        if len(words) - self.first_open < 2:
            return False
        return _pause(words[-2], last) >= LONG_PAUSE or words[-2].speaker != last.speaker

    def decide(
        self, reader: WindowReader, others: Sequence[Timeline], audio: RecentAudio | None, closing: bool = False
    ) -> list[Sentence]:
        """The sentences that have become final. With `closing`, all open words are in them."""
        if not self.is_open:
            return []
        base, guesses, reading = self._read(reader, others, audio)
        self._judged_silence = self.silence
        gaps = np.arange(self._undecided, len(self.words))
        waited = len(self.words) - 1 - gaps + sum(not word.estimated for word in self.interim)
        settled = max(round(self.delay * SETTLED_SHARE), 1)
        patience = np.clip(1 - (waited + self.silence / WORD_SECONDS) / settled, 0, 1)
        closing |= self.silence >= LONGEST_SILENCE and not self.interim
        rows = reading.weighed[gaps - base]
        end = rows[:, STATEMENT] + rows[:, QUESTION]
        ends = end >= reader.threshold
        clear = logit(end) >= logit(np.array(reader.threshold)) + MARGIN * patience
        # With neither a word nor a pause after it, only a mark shows an end.
        clear &= ((waited > 0) | (self.silence > 0)) & ~(self._may_be_stray(reading, gaps - base) & (patience > 0))
        ends[-1] |= closing
        final = (ends & (clear | (end == 1) | closing)) | ((patience == 0) & (waited > 0))
        # A final end decides the gaps before it too.
        count = int(np.flatnonzero(final)[-1]) + 1 if final.any() else 0
        kinds = np.where(rows[:, QUESTION] > rows[:, STATEMENT], QUESTION, STATEMENT)
        self._labels += np.where(ends, kinds, NONE)[:count].tolist()
        self._guesses += guesses[:count]
        self._undecided += count
        sentences = self._final_sentences(reader, reading, base)
        self._forget()
        return sentences

    def tail(self, reader: WindowReader, others: Sequence[Timeline], audio: RecentAudio | None) -> Sentence | None:
        """The open and interim words as they would read now. Its confidence is that of an end after the last."""
        if not self.is_open and not self.interim:
            return None
        base, _, reading = self._read(reader, others, audio)
        labels = self._labels_of(reading, base)
        forms = reader.forms(reading, labels)
        return self._sentences(reading, labels, forms, self.first_open - base, [len(forms)])[0]

    def _read(
        self, reader: WindowReader, others: Sequence[Timeline], audio: RecentAudio | None
    ) -> tuple[int, list[Guess], Reading]:
        """The place at which the reading starts, new guesses from `_undecided` on, and the reading."""
        words = [*self.words, *self.interim]
        guesses = reader.guess(words, len(words) - self._undecided, self.silence, others, audio)
        base = max(self.first_open - PAST_WORDS, 0)
        return base, guesses, reader.read(words[base:], self._guesses[base:] + guesses, self.silence)

    @staticmethod
    def _may_be_stray(reading: Reading, gaps: NDArray[np.intp]) -> NDArray[np.bool_]:
        """A change of speaker with no pause may be a diariser's slip, which only the next words show."""
        pairs = [reading.words[gap : gap + 2] for gap in gaps.tolist()]
        return np.array([a.speaker != b.speaker and _pause(a, b) < STRAY_PAUSE for a, b in pairs])

    def _labels_of(self, reading: Reading, base: int) -> Labels:
        labels = np.zeros(len(reading.words) - 1, np.int8)
        labels[: self._undecided - base] = self._labels[base:]
        return labels

    def _final_sentences(self, reader: WindowReader, reading: Reading, base: int) -> list[Sentence]:
        """Those that the decided gaps end, cut to the length limits, and any pieces that the open one must shed."""
        options, first, decided = reader.options, self.first_open - base, self._undecided - base
        labels = self._labels_of(reading, base)
        stops = (np.flatnonzero(labels[first:]) + first + 1).tolist()
        limited = options.max_chars is not None or options.max_duration is not None
        if not stops and not limited and decided - first < MOST_OPEN_WORDS:
            return []
        forms = reader.forms(reading, labels)
        end = (1 - reading.prediction.posteriors[:, NONE]).tolist()
        cuts: list[int] = []
        for start, stop in zip([first, *stops], [*stops, len(self.words) - base], strict=True):
            span = slice(start, stop)
            pieces = length_cuts(
                reading.words[span],
                forms[span],
                end[span],
                max_chars=options.max_chars,
                max_duration=options.max_duration,
            )
            # The open sentence's last piece may yet grow, and a cut must follow a decided gap.
            cuts += [start + cut for cut in pieces if stop in stops or (start + cut < stop and start + cut <= decided)]
        start = cuts[-1] if cuts else first
        if decided - start >= MOST_OPEN_WORDS:
            cuts.append(max(range(start + MOST_OPEN_WORDS // 2, decided), key=end.__getitem__) + 1)
        if not cuts:
            return []
        self.first_open = base + cuts[-1]
        return self._sentences(reading, labels, forms, first, cuts)

    @staticmethod
    def _sentences(
        reading: Reading, labels: Labels, forms: Sequence[str], first: int, stops: Sequence[int]
    ) -> list[Sentence]:
        # A piece takes its type from its sentence's end. For the open sentence that is the placeholder.
        labels = np.append(labels, np.int8(STATEMENT))[first:]
        stops = [stop - first for stop in stops]
        span = slice(first, first + stops[-1])
        return build_sentences(reading.words[span], stops, labels, forms[span], reading.weighed[span])

    def _forget(self) -> None:
        spare = min(len(self.words) - HISTORY_WORDS, self.first_open - PAST_WORDS)
        if spare > 0:
            del self.words[:spare], self._guesses[:spare], self._labels[:spare]
            self.first_open -= spare
            self._undecided -= spare


def _pause(before: Word, after: Word) -> float:
    return (after.start or 0.0) - (before.end or 0.0)
