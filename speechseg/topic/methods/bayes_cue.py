"""BayesSeg with a cue-phrase model shared by all documents (Eisenstein and Barzilay 2008, §4)."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from speechseg.topic.cues.phrases import CUE_PHRASES, count_phrases
from speechseg.topic.methods.bayes import dcm_objective, viterbi_em
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.search.request import Request
from speechseg.topic.search.sampler import Sampler
from speechseg.topic.search.solve import Solution, Solver

# The paper's schedule, made longer in proportion where there are many boundaries to move.
STEPS, STEPS_PER_BOUNDARY = 100_000, 500
REPORTED_CUES = 10


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions, theta0 = viterbi_em(requests, options.theta0)
    if not any(solution.boundaries for solution in solutions):
        return solutions
    phrases = CUE_PHRASES if options.cue_list is None else options.cue_list
    biased = options.method == "bayes-cue-prop"
    sampler = Sampler(
        requests,
        [solution.boundaries for solution in solutions],
        [count_phrases(request.discourse, phrases if biased else ()) for request in requests],
        options.cue_length,
        theta0,
        random.Random(options.seed),
    )
    anneal(sampler, options)
    cue_words = tuple(chi_squared(sampler)[:REPORTED_CUES])
    return [
        replace(
            Solver(request, dcm_objective(request.discourse, sampler.theta0)).solution(chain.edges[1:-1]),
            cue_words=cue_words,
        )
        for request, chain in zip(requests, sampler.chains, strict=True)
    ]


def anneal(sampler: Sampler, options: TopicOptions) -> None:
    """Monte Carlo EM: refit the priors in each epoch, and cool the last of the steps to zero (§4.3, §5)."""
    steps = options.sampler_steps or max(STEPS, STEPS_PER_BOUNDARY * len(sampler.movable))
    epochs, annealed = min(options.sampler_epochs, steps), options.annealed_share * steps
    for epoch in range(epochs):
        sampler.fit_priors(fit_theta0=options.theta0 is None)
        for step in range(epoch * steps // epochs, (epoch + 1) * steps // epochs):
            left = steps - 1 - step
            sampler.step(left / annealed if left < annealed else 1.0)


def chi_squared(sampler: Sampler) -> list[tuple[str, float]]:
    """(observed - expected)² / expected for words that open more topics than their share of the text would (§6)."""
    openings = Counter(word for chain in sampler.chains for edge in chain.edges[1:-1] for word in chain.openings[edge])
    total, values = openings.total(), []
    for word, observed in openings.items():
        expected = total * sampler.word_shares[word]
        # One occurrence of a rare word has a huge value and means nothing.
        if observed > max(expected, 1):
            values.append((sampler.vocabulary[word], (observed - expected) ** 2 / expected))
    return sorted(values, key=lambda item: (-item[1], item[0]))
