"""Two small networks, learnt from published chapter titles: one weighs a topic's words, and one its phrases."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices
from speechseg.topic.titles.analysis import Analysis
from speechseg.topic.titles.candidates import SHAPES, Candidate, Finder, pairs
from speechseg.topic.titles.salience import TopicWords, cue_scores, word_features
from speechseg.topic.titles.support import LEFTOVER_SUPPORT, Support
from speechseg.topic.titles.tagger import english_tagger, load_arrays
from speechseg.topic.titles.wording import DEFINITE

# A candidate needs one of the topic's most salient stems, and only the most promising ones are ranked.
SALIENT_STEMS, SHORTLIST = 12, 40
# The mean number of content words in a training title.
TITLE_STEMS = 3.0
# Added to the network's scores, by a phrase's shape and by its number of stems. Chosen by reading dev titles.
SHAPE_OFFSETS = {"noun": 0.0, "linked": 0.3, "action": 0.3, "question": 1.5, "clause": 0.5, "pair": 0.8}
SIZE_OFFSETS = (-1.7, 0.0, 0.4, 0.5, 0.2)
GENERAL_PENALTY = 1.0
# The weights of a phrase's mean recurrence, of its best word that both recurs and is the topic's own, of its being said
# only once, and of the tagger's doubt about it.
RECURRENCE, OWN_SUBJECT, SAID_ONCE, DOUBT = 1.0, 0.8, 0.4, 0.7
# For a phrase whose words are all as common in the other topics: it names the recording.
BROAD_PENALTY = 0.4
# For a phrase, other than a question, none of whose words comes up again in the body of the topic.
ASIDE_PENALTY = 2.0
# About 30 uses in a million words.
SPECIFIC_LOG_RATE = 3.4

Weights = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Shortlist:
    """One topic's candidates."""

    candidates: list[Candidate]
    features: Floats
    preference: Floats
    nouns: list[Candidate]
    """The noun phrases, best first."""
    promise: float
    """The highest expected F1 of a candidate."""


@cache
def bundled_weights() -> Weights:
    return load_arrays("ranker.npz")


def network(weights: Weights, name: str, features: Floats) -> Floats:
    """The score of each row, from one hidden layer."""
    standard = (features - weights[f"{name}_mean"]) / weights[f"{name}_spread"]
    hidden = np.maximum(np.clip(standard, -4, 4) @ weights[f"{name}_hidden"] + weights[f"{name}_hidden_bias"], 0)
    return hidden @ weights[f"{name}_output"] + weights[f"{name}_output_bias"]


def shortlists(analysis: Analysis, edges: Indices, weights: Weights) -> Iterator[Shortlist]:
    """For each topic. `edges` are the topics' first tokens, and then the number of tokens."""
    words, cues = TopicWords.of(analysis, edges), cue_scores(analysis, weights["cues"])
    chances = np.zeros(0)
    if len(words.stem):
        chances = 1 / (1 + np.exp(-network(weights, "word", word_features(analysis, edges, words, cues))))
    counts, find = np.bincount(words.row), Finder(analysis)
    specific, support = _specific(analysis), Support.of(words, edges)
    rows = np.searchsorted(words.topic, np.arange(len(edges)))
    for (first, stop), (low, high) in zip(pairwise(edges.tolist()), pairwise(rows), strict=True):
        stems = words.stem[low:high].tolist()
        salience = dict(zip(stems, chances[low:high].tolist(), strict=True))
        count = dict(zip(stems, counts[low:high].tolist(), strict=True))
        row = dict(zip(stems, range(low, high), strict=True))
        wanted = set(sorted(salience, key=salience.__getitem__)[-SALIENT_STEMS:])
        found = find(first, stop, wanted)
        nouns = sorted([c for c in found if c.shape == "noun"], key=lambda noun: -_noun_worth(noun, salience))
        solid = [noun for noun in nouns if _is_solid(noun, specific)]
        found = sorted([*found, *pairs(solid, analysis)], key=lambda candidate: -expected_f1(candidate, salience))[
            :SHORTLIST
        ]
        best = max(salience.values(), default=1.0)
        features = [_features(analysis, candidate, first, salience, best, count, cues[0]) for candidate in found]
        preference = np.array([_preference(analysis, candidate, row, support, specific) for candidate in found])
        yield Shortlist(found, np.array(features), preference, nouns, expected_f1(found[0], salience) if found else 0)


def scores(shortlist: Shortlist, weights: Weights) -> list[float]:
    if not shortlist.candidates:
        return []
    return (network(weights, "phrase", shortlist.features) + shortlist.preference).tolist()


def _preference(
    analysis: Analysis, candidate: Candidate, row: dict[int, int], support: Support, specific: Flags
) -> float:
    """What readers want and shared words do not measure: a whole phrase, about what is said throughout."""
    size = len(candidate.stems)
    general = not any(specific[slice(*noun.spans[0])].any() for noun in candidate.members or (candidate,))
    rows = [row[stem] for stem in candidate.stems]
    recurs = sum([support.recurrence[index] for index in rows]) / size
    own = max([support.recurrence[index] * support.ownership[index] for index in rows])
    # A phrase that is said once may be a turn of speech or a tagging error. "Opening the file" only narrates a step.
    begin, end = candidate.spans[0]
    narrates = candidate.shape == "action" and any(word in DEFINITE for word in analysis.forms[begin:end])
    once = len(candidate.spans) == 1 and (candidate.shape == "noun" or narrates)
    doubt = 1 - max([analysis.certainty[slice(*span)].min() for span in candidate.spans[:5]])
    offset = SHAPE_OFFSETS[candidate.shape] + SIZE_OFFSETS[min(size, len(SIZE_OFFSETS)) - 1]
    broad = 1 - max([support.ownership[index] for index in rows])
    aside = candidate.shape != "question" and max([support.recurrence[index] for index in rows]) <= LEFTOVER_SUPPORT
    offset += RECURRENCE * recurs + OWN_SUBJECT * own - BROAD_PENALTY * broad - ASIDE_PENALTY * aside
    return offset - SAID_ONCE * once - DOUBT * doubt - GENERAL_PENALTY * general / size


def _specific(analysis: Analysis) -> Flags:
    """Whether each token is rare enough to name a subject by itself."""
    if analysis.language != "en":
        return np.ones(len(analysis.stem), bool)
    return (english_tagger().statistics(analysis.tokens.forms)[:, 0] < SPECIFIC_LOG_RATE)[analysis.tokens.form]


def _is_solid(noun: Candidate, specific: Flags) -> bool:
    """Whether a noun may be half of a pair, where no grammar vouches for it."""
    return len(noun.spans) > 1 and (len(noun.stems) > 1 or bool(specific[noun.spans[0][0]]))


def _noun_worth(noun: Candidate, salience: dict[int, float]) -> float:
    return sum([salience[stem] for stem in noun.stems]) / (len(noun.stems) + 1) * len(noun.spans) ** 0.2


def expected_f1(candidate: Candidate, salience: dict[int, float]) -> float:
    return 2 * sum([salience[stem] for stem in candidate.stems]) / (len(candidate.stems) + TITLE_STEMS)


def _features(
    analysis: Analysis,
    candidate: Candidate,
    first: int,
    salience: dict[int, float],
    best: float,
    count: dict[int, int],
    cue: Floats,
) -> list[float]:
    chances, spans, pattern = [salience[stem] for stem in candidate.stems], candidate.spans, analysis.pattern
    # A pair is as doubtful as its weaker noun.
    phrases = candidate.members or (candidate,)
    said = min(len(phrase.spans) for phrase in phrases)
    begin, end = spans[0]
    return [
        *(candidate.shape == shape for shape in SHAPES),
        analysis.language == "en",
        *(len(chances) == size for size in (1, 2, 3)),
        len(chances),
        end - begin,
        math.log(expected_f1(candidate, salience)),
        math.log(min(chances)),
        math.log(max(chances) / best),
        math.log(chances[0] / best),
        math.log(chances[-1] / best),
        math.log(best),
        math.log(said),
        min(len(phrase.spans) / min([count[stem] for stem in phrase.stems]) for phrase in phrases),
        math.log(max(phrase.spans[0][0] for phrase in phrases) - first + 3),
        analysis.tokens.in_question[begin],
        max([cue[start] for start, _ in spans]),
        sum([pattern[2 * stop - 1] == "." for _, stop in spans]) / len(spans),
        sum([pattern[2 * start - 1] == "+" and analysis.stems[start - 1] >= 0 for start, _ in spans]) / len(spans),
        pattern[2 * begin] == "J",
        pattern[2 * begin] == "V",
        pattern[2 * end - 2] == "M",
        analysis.certainty[begin:end].min(),
    ]
