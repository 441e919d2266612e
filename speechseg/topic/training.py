"""Training the boundary prior on labelled topics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from speechseg.errors import InputError
from speechseg.scoring.windows import score_windows
from speechseg.topic.arrays import Indices
from speechseg.topic.cues.collect import CONDITIONS, collect_cues
from speechseg.topic.cues.lexical import WORD_WINDOWS
from speechseg.topic.cues.unsupervised import PRESET_WEIGHTS
from speechseg.topic.discourse import Discourse
from speechseg.topic.fitting import Example, common_words, fit_prior
from speechseg.topic.methods import speech
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior import Prior, Weights, bundled_prior
from speechseg.topic.records import TopicDocument
from speechseg.topic.request import Request
from speechseg.topic.solve import Solver

CUE_WORD_SHARE, MOST_CUE_WORDS = 0.5, 300
THETA0, WEIGHT = 0.5, 8.0
# Tuning tries these multiples of the present setting, and moves only for a gain that noise would seldom give.
FACTORS = (0.5, 1.0, 2.0)
PENALTY_STEPS = (-4.0, -2.0, -1.0, 0.0, 1.0, 2.0, 4.0)
FEWEST_DEV_DOCUMENTS = 3


def train_prior(train: Sequence[TopicDocument], dev: Sequence[TopicDocument] = ()) -> dict[str, Any]:
    """Adapt the bundled prior to the documents' `topics`, and return it as JSON data.

    `dev` tunes θ0, the prior's weight and the cost of a boundary.
    """
    examples = labelled_examples(train)
    if not any(len(example.boundaries) for example in examples):
        raise InputError("no training recording has a topic that starts after its first sentence")
    discourses = [example.discourse for example in examples]
    languages = [discourse.language for discourse in discourses]
    language = max(sorted(set(languages)), key=languages.count)
    words = common_words([d for d in discourses if d.language == language], CUE_WORD_SHARE, MOST_CUE_WORDS)
    prior = tune(fit_prior(examples, with_vocabulary(bundled_prior(), language, words)), labelled_examples(dev))
    boundaries = sum(len(example.boundaries) for example in examples)
    return prior.to_json() | {"trained_on": {"recordings": len(examples), "boundaries": boundaries}}


def labelled_examples(documents: Sequence[TopicDocument]) -> list[Example]:
    discourses = [Discourse(document) for document in documents if document.topics and len(document.sentences) > 1]
    return [Example(discourse, collect_cues(discourse), reference_boundaries(discourse)) for discourse in discourses]


def reference_boundaries(discourse: Discourse) -> Indices:
    """The position nearest to the start of each reference topic but the first."""
    starts, positions = discourse.clock[0], []
    for topic in discourse.document.topics:
        timed = discourse.timed and topic.start is not None
        positions.append(int(np.abs(starts - topic.start).argmin()) if timed else topic.first_sentence)
    return np.array(sorted({p for p in sorted(positions)[1:] if 0 < p < len(discourse)}), np.intp)


def blank_prior(vocabulary: Sequence[str], language: str = "en") -> Prior:
    """A prior that has learnt nothing."""
    weights = Weights(-5.0, PRESET_WEIGHTS, np.zeros((len(WORD_WINDOWS), len(vocabulary))))
    conditions = dict.fromkeys(CONDITIONS, weights)
    return Prior(THETA0, WEIGHT, 0.0, language, tuple(vocabulary), conditions, np.zeros((2, len(vocabulary))))


def with_vocabulary(prior: Prior, language: str, words: Sequence[str]) -> Prior:
    """The prior with room for more cue words. In another language it keeps only the cues that are not words."""
    kept = prior.vocabulary if language == prior.language else ()
    vocabulary = tuple(dict.fromkeys([*kept, *words]))

    def resized(matrix: np.ndarray) -> np.ndarray:
        return np.pad(matrix[:, : len(kept)], ((0, 0), (0, len(vocabulary) - len(kept))))

    conditions = {name: replace(weights, words=resized(weights.words)) for name, weights in prior.conditions.items()}
    return replace(prior, language=language, vocabulary=vocabulary, conditions=conditions, edges=resized(prior.edges))


def tune(prior: Prior, dev: Sequence[Example]) -> Prior:
    """θ0 and the weight with the lowest error at the true count; then the penalty that comes closest to that count."""
    if len(dev) < FEWEST_DEV_DOCUMENTS:
        return prior
    options = TopicOptions()
    gains = [speech.boundary_gain(example.discourse, example.cues, options, prior) for example in dev]

    def solvers(candidate: Prior) -> Any:
        for example, gain in zip(dev, gains, strict=True):
            request = Request(example.discourse, options)
            request.count = None
            yield example, Solver(request, speech.objective(example.discourse, gain, candidate.theta0, candidate))

    def errors(candidate: Prior) -> np.ndarray:
        return np.array([_error(e, solver.boundaries(len(e.boundaries) + 1)) for e, solver in solvers(candidate)])

    present, best, best_gain = errors(prior), prior, 0.0
    for for_theta0, for_weight in product(FACTORS, FACTORS):
        candidate = replace(prior, theta0=prior.theta0 * for_theta0, weight=prior.weight * for_weight)
        if (for_theta0, for_weight) != (1, 1):
            gained = present - errors(candidate)
            sure_gain = float(gained.mean() - gained.std(ddof=1) / np.sqrt(len(dev)))
            best, best_gain = (candidate, sure_gain) if sure_gain > best_gain else (best, best_gain)
    misses = np.zeros(len(PENALTY_STEPS))
    for example, solver in solvers(best):
        objective = solver.objective
        for index, step in enumerate(PENALTY_STEPS):
            solver.objective = replace(objective, penalty=objective.penalty + step)
            misses[index] += abs(np.log((len(solver.boundaries()) + 1) / (len(example.boundaries) + 1)))
    return replace(best, penalty=best.penalty + PENALTY_STEPS[int((misses + 0.1 * np.abs(PENALTY_STEPS)).argmin())])


def _error(example: Example, found: Sequence[int]) -> float:
    """The mean of Pk and WindowDiff, counted in words."""
    offsets = example.discourse.word_offsets
    score = score_windows(offsets[example.boundaries].tolist(), offsets[list(found)].tolist(), max(int(offsets[-1]), 1))
    return (score.pk + score.windowdiff) / 2
