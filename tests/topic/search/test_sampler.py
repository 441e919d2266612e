import math
import random
from collections import Counter
from itertools import combinations, pairwise

import pytest

from speechseg.topic import TopicOptions, segment_topics
from speechseg.topic.cues.phrases import count_phrases
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods import bayes_cue
from speechseg.topic.search.request import Request
from speechseg.topic.search.sampler import Sampler

LINES = ["cat dog", "now cat", "dog dog", "now now now eel", "eel cat", "so fox", "fox eel", "now fox", "the dog"]
STOPS = {"now", "so", "the"}
THETA0, PHI0 = 0.8, 0.5


def polya(words, prior, size):
    counts = Counter(words).values()
    gain = sum(math.lgamma(count + prior) - math.lgamma(prior) for count in counts)
    return math.lgamma(size * prior) - math.lgamma(len(words) + size * prior) + gain


def log_joint(boundaries, cue_length):
    """The model written out from its definition."""
    sentences = [line.split() for line in LINES]
    everything = [word for sentence in sentences for word in sentence]
    cues = [word for index in boundaries for word in sentences[index][:cue_length]]
    total = polya(cues, PHI0, len(set(everything)))
    for first, stop in pairwise([0, *boundaries, len(LINES)]):
        opening = sentences[first][cue_length:] if first else sentences[0]
        words = opening + [word for sentence in sentences[first + 1 : stop] for word in sentence]
        total += polya([word for word in words if word not in STOPS], THETA0, len(set(everything) - STOPS))
        total += sum(math.log(everything.count(word) / len(everything)) for word in words if word in STOPS)
    return total


@pytest.mark.parametrize(("phrases", "cue_length"), [((), 1), (("now", "so"), 1), (("now",), 2)])
def test_visit_frequencies_match_the_exact_posterior(document, phrases, cue_length):
    request = Request.of(Discourse(document(LINES, 3)), TopicOptions())
    sampler = Sampler(
        [request], [[1, 2]], [count_phrases(request.discourse, phrases)], cue_length, THETA0, random.Random(0)
    )
    sampler.phi0 = PHI0
    visits = Counter()
    for _ in range(40_000):
        sampler.step()
        visits[tuple(sampler.chains[0].edges[1:-1])] += 1
    exact = {cuts: math.exp(log_joint(cuts, cue_length)) for cuts in combinations(range(1, len(LINES)), 2)}
    distance = sum(abs(visits[cuts] / visits.total() - p / sum(exact.values())) for cuts, p in exact.items()) / 2
    assert distance < 0.025


def test_a_word_that_opens_topics_across_documents_is_learnt(document, talk, monkeypatch):
    monkeypatch.setattr(bayes_cue, "STEPS", 3000)
    documents = []
    for seed in range(3):
        lines = talk(("baking", 8), ("tax", 8), ("sailing", 8), seed=seed)
        # The opener holds no term, so the words alone could as well put it in the topic before.
        documents.append(document([*lines[:8], "anyway then", *lines[8:16], "anyway then", *lines[16:]], 3))
    options = TopicOptions("bayes-cue-prop", seed=3)
    results = segment_topics(documents, options)
    assert [[topic.first_sentence for topic in result.topics] for result in results] == [[0, 8, 17]] * 3
    expected = 6 * 6 / (3 * (24 * 8 + 4))
    assert results[0].cue_words == (("anyway", pytest.approx((6 - expected) ** 2 / expected)),)
    assert segment_topics(documents, options) == results
