"""Metropolis-Hastings over the boundaries of a corpus, under the cue-phrase model (Eisenstein and Barzilay 2008, §4).

The first words of the sentence after each boundary come from one DCM that all documents share. Any other term comes
from its segment's DCM, and any other stop word from the corpus's unigram distribution, so that every segmentation
accounts for the same words.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np

from speechseg.topic.arrays import Floats, Indices
from speechseg.topic.scores import dcm, fit_dirichlet
from speechseg.topic.search.request import Request

FIRST_PHI0 = 0.1


class Chain:
    """One document's boundaries, and what it takes to score a move."""

    def __init__(
        self, request: Request, boundaries: Sequence[int], words: Indices, phrase_counts: Floats, cue_length: int
    ) -> None:
        discourse = request.discourse
        self.request, self.discourse = request, discourse
        # q is proportional to distance ** λ, with λ = -1 / the largest move (§4.2).
        most = request.options.max_move
        reach = min(most, len(discourse))
        self.moves = [(move, abs(move) ** (-1 / most)) for move in range(-reach, reach + 1) if move]
        self.edges = [0, *boundaries, len(discourse)]
        firsts, stops = discourse.piece_offsets[:-1], discourse.piece_offsets[1:]
        self.cue_stops = np.minimum(firsts + min(cue_length, len(words)), stops)
        self.openings: list[list[int]] = [words[a:b].tolist() for a, b in zip(firsts, self.cue_stops, strict=True)]
        # A segment's bag starts after the cue words, except in the first segment, which follows no boundary.
        self.bag_starts = [0, *np.searchsorted(np.flatnonzero(discourse.pieces.term >= 0), self.cue_stops[1:]).tolist()]
        self.phrase_counts: list[float] = phrase_counts.tolist()
        self.phrases = sum(self.phrase_counts[edge] for edge in boundaries)
        self.relief: list[float] = []
        self._scores: dict[tuple[int, int], float] = {}

    def set_background(self, log_shares: Floats) -> None:
        """A boundary relieves the unigram model of the stop words among its cue words."""
        totals = np.append(0, np.cumsum(np.where(self.discourse.pieces.term < 0, log_shares, 0)))
        self.relief = (totals[self.discourse.piece_offsets[:-1]] - totals[self.cue_stops]).tolist()

    def set_theta0(self, theta0: float) -> None:
        self._dcm = dcm(theta0, self.discourse.local_vocabulary, len(self.discourse.terms))
        self._scores.clear()

    def bag(self, first: int, stop: int) -> Indices:
        return self.discourse.terms[self.bag_starts[first] : self.discourse.term_offsets[stop]]

    def score(self, first: int, stop: int) -> float:
        known = self._scores.get((first, stop))
        if known is None:
            allowed = self.discourse.sentences[stop - 1].complete or stop == len(self.discourse)
            allowed = allowed and (not self.request.limited or bool(self.request.allows(first, stop)))
            known = self._scores[first, stop] = self._dcm.of(self.bag(first, stop)) if allowed else -math.inf
        return known

    def proposals(self, left: int, here: int, right: int, other_phrases: float) -> dict[int, float]:
        """The unnormalised chance of each place that the boundary may move to: (1 + num-cue(z')) × distance ** λ."""
        counts = self.phrase_counts
        return {
            here + move: weight * (1 + other_phrases + counts[here + move])
            for move, weight in self.moves
            if left < here + move < right
        }


class Sampler:
    """`phrase_counts` bias the proposal; all zeros give the basic one. Moves never change the number of topics."""

    def __init__(
        self,
        requests: Sequence[Request],
        boundaries: Sequence[Sequence[int]],
        phrase_counts: Sequence[Floats],
        cue_length: int,
        theta0: float,
        random: Random,
    ) -> None:
        numbers: dict[str, int] = {}
        words = [
            np.array([numbers.setdefault(form, len(numbers)) for form in pieces.forms], np.intp)[pieces.form]
            for pieces in (request.discourse.pieces for request in requests)
        ]
        self.vocabulary = list(numbers)
        counts = np.bincount(np.concatenate(words))
        self.word_shares: list[float] = (counts / max(counts.sum(), 1)).tolist()
        self.chains = [
            Chain(*parts, cue_length) for parts in zip(requests, boundaries, words, phrase_counts, strict=True)
        ]
        self.movable = [(chain, index) for chain in self.chains for index in range(1, len(chain.edges) - 1)]
        self.theta0, self.phi0, self.random = theta0, FIRST_PHI0, random
        log_shares = np.log(self.word_shares)
        for chain, own in zip(self.chains, words, strict=True):
            chain.set_background(log_shares[own])
            chain.set_theta0(theta0)
        self.cue_counts, self.cue_total = [0] * len(numbers), 0
        for chain, index in self.movable:
            self._add(chain.openings[chain.edges[index]])

    def fit_priors(self, fit_theta0: bool = True) -> None:
        """The M-step: the φ0, and the θ0, that suit the present sample best."""
        cues = np.repeat(np.arange(len(self.cue_counts)), self.cue_counts)
        self.phi0 = fit_dirichlet([(cues, len(self.cue_counts))], self.phi0)
        if fit_theta0:
            bags = (
                (chain.bag(first, stop), round(chain.discourse.local_vocabulary))
                for chain in self.chains
                for first, stop in pairwise(chain.edges)
            )
            theta0 = fit_dirichlet(bags, self.theta0)
            if theta0 != self.theta0:
                self.theta0 = theta0
                for chain in self.chains:
                    chain.set_theta0(theta0)

    def step(self, temperature: float = 1.0) -> None:
        """Try to move one boundary. It moves with probability min(1, (p' / p) ** (1 / T) × q(z | z') / q(z' | z))."""
        chain, index = self.random.choice(self.movable)
        left, here, right = chain.edges[index - 1 : index + 2]
        others = chain.phrases - chain.phrase_counts[here]
        forward = chain.proposals(left, here, right, others)
        if not forward:
            return
        there = self.random.choices(list(forward), list(forward.values()))[0]
        backward = chain.proposals(left, there, right, others)
        # The normalisers differ where a neighbouring boundary or a cue phrase is within reach of only one place.
        hastings = math.log(backward[here] / sum(backward.values()) * sum(forward.values()) / forward[there])
        before = (
            chain.score(left, here) + chain.score(here, right) + chain.relief[here] + self._remove(chain.openings[here])
        )
        after = (
            chain.score(left, there)
            + chain.score(there, right)
            + chain.relief[there]
            + self._add(chain.openings[there])
        )
        if after > -math.inf and after - before >= temperature * (-self.random.expovariate(1) - hastings):
            chain.edges[index], chain.phrases = there, others + chain.phrase_counts[there]
        else:
            self._remove(chain.openings[there])
            self._add(chain.openings[here])

    def _predict(self, word: int) -> float:
        return math.log((self.cue_counts[word] + self.phi0) / (self.cue_total + len(self.cue_counts) * self.phi0))

    def _add(self, words: list[int]) -> float:
        """Count cue words, and return their log-probability given the others."""
        total = 0.0
        for word in words:
            total += self._predict(word)
            self.cue_counts[word] += 1
            self.cue_total += 1
        return total

    def _remove(self, words: list[int]) -> float:
        """Uncount cue words, and return their log-probability given those that remain."""
        total = 0.0
        for word in words:
            self.cue_counts[word] -= 1
            self.cue_total -= 1
            total += self._predict(word)
        return total
