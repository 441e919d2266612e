"""Topic changes in a live stream: the offline method, run now and then on the latest sentences."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any

from speechseg.errors import UsageError
from speechseg.topic import TopicDocument, TopicOptions, segment_topics
from speechseg.transcript import Sentence, Topic

# The method sees this many words before those in which a change may still be announced.
PAST_WORDS = 2000
# It is run this many times within the delay. A change is announced by one of the last two runs that see it in time.
RUNS = 3
# On a short stretch the default method finds too many changes, so only those that it is this sure of are announced.
# Chosen on the dev sets of AMI and of three kinds of programme.
LEAST_CONFIDENCE = 0.5


class TopicWatcher:
    """Takes final sentences, and gives each topic at most `delay` words, and a sentence, after its start."""

    def __init__(self, options: TopicOptions, prior: Mapping[str, Any] | None, delay: int) -> None:
        if options.chapters is not None or options.subtopics or options.max_duration or options.min_count > 1:
            raise UsageError("given chapters, subtopics, a longest topic and a least count need the whole recording")
        # The edges of the held sentences are not a meeting's opening and close.
        self._options = replace(options, min_duration=None, without=(*options.without, "position"))
        self._least_confidence = LEAST_CONFIDENCE / options.granularity if options.method == "speech" else 0.0
        self._prior, self._delay = prior, delay
        self._shortest = options.min_duration or 0.0
        self._sentences: deque[Sentence] = deque()
        self._dropped = self._held_words = self._words = self._words_at_run = 0
        self._current: Topic | None = None
        self._current_word = 0

    def add(self, sentence: Sentence, language: str) -> list[Topic]:
        self._sentences.append(sentence)
        self._held_words += len(sentence.words)
        self._words += len(sentence.words)
        while self._held_words - len(self._sentences[0].words) > PAST_WORDS + self._delay:
            self._held_words -= len(self._sentences.popleft().words)
            self._dropped += 1
        step = self._delay // RUNS
        if self._words - self._words_at_run < step or self._words < self._delay - step:
            return []
        return self._run(language, fewest_after=self._delay - 2 * step, most_after=self._delay + len(sentence.words))

    def flush(self, language: str) -> list[Topic]:
        return self._run(language, 1, self._delay) if self._sentences else []

    def _run(self, language: str, fewest_after: int, most_after: int) -> list[Topic]:
        self._words_at_run = self._words
        held = list(self._sentences)
        # Channels finish their sentences out of order.
        order = sorted(range(len(held)), key=lambda place: held[place].start or 0.0)
        document = TopicDocument("live", [held[place] for place in order], language=language)
        [result] = segment_topics([document], self._options, self._prior)
        first_words = list(accumulate((len(s.words) for s in held), initial=self._words - self._held_words))
        announced = []
        for topic in result.topics:
            place = order[topic.first_sentence] if self._current else 0
            word = first_words[place]
            if self._current is not None and not (
                topic.first_sentence > 0
                and (topic.confidence or 0.0) >= self._least_confidence
                and fewest_after <= self._words - word <= most_after
                and word - self._current_word >= self._delay // RUNS
                and (topic.start or 0.0) - (self._current.start or 0.0) >= self._shortest
            ):
                continue
            self._current, self._current_word = replace(topic, first_sentence=self._dropped + place, end=None), word
            announced.append(self._current)
        return announced
