"""Fitting the boundary prior's logistic models."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices, ranges
from speechseg.topic.cues.collect import CONDITIONS, MEETING_GROUPS, Cues
from speechseg.topic.cues.lexical import WORD_WINDOWS, word_window
from speechseg.topic.discourse import Discourse
from speechseg.topic.prior.model import Prior, Weights
from speechseg.topic.prior.network import bundled_network

# What to hide so that a recording also trains the conditions that have less than it does.
_UNTIMED = (*MEETING_GROUPS, "pause", "rate", "pitch", "energy", "events")
HIDDEN = ((), MEETING_GROUPS, ("speakers", *MEETING_GROUPS), _UNTIMED, ("speakers", *_UNTIMED))
# Only one in this many gaps without a boundary is used, at that many times the weight.
THINNING = 6
CUE_L2_WEIGHT, WORD_L2_WEIGHT = 10.0, 30.0
EDGE_SMOOTHING = 2000


@dataclass(frozen=True, eq=False)
class TopicExample:
    discourse: Discourse
    cues: Cues
    boundaries: Indices
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class _Rows:
    cues: Cues
    words: Any
    labels: Flags
    weights: Floats
    positions: Indices
    offsets: Floats | float = 0.0
    """The network's part in the log-odds, which is not fitted."""


def fit_prior(examples: Sequence[TopicExample], start: Prior, only: Collection[str] = CONDITIONS) -> Prior:
    """Maximum a posteriori weights under a Gaussian centred on `start`, so what the data lacks stays as it was."""
    rows: dict[str, list[_Rows]] = {name: [] for name in only}
    programme_rows: dict[str, list[_Rows]] = {name: [] for name in only if name in start.programmes}
    for example in examples:
        whole = _rows(example, start)
        hidden = {whole.cues.without(groups).condition: groups for groups in reversed(HIDDEN)}
        # The network reads no times, so two runs serve every condition.
        network = cache(partial(_network_odds, example))
        for name in hidden.keys() & rows.keys():
            view = replace(whole, cues=whole.cues.without(hidden[name]))
            rows[name].append(view)
            if name in programme_rows and example.cues.programme:
                offsets = start.programmes[name].network * network("speakers" in view.cues.groups)[whole.positions]
                programme_rows[name].append(replace(view, offsets=offsets))

    def fitted(family: Mapping[str, Weights], own: Mapping[str, list[_Rows]]) -> dict[str, Weights]:
        return {name: _fit(own[name], weights) if own.get(name) else weights for name, weights in family.items()}

    conditions, programmes = fitted(start.conditions, rows), fitted(start.programmes, programme_rows)
    return replace(start, conditions=conditions, programmes=programmes, edges=_fit_edges(examples, start))


def _network_odds(example: TopicExample, with_speakers: bool) -> Floats:
    return bundled_network().log_odds(example.discourse, example.cues.without(() if with_speakers else ["speakers"]))


def _rows(example: TopicExample, prior: Prior) -> _Rows:
    from scipy.sparse import csr_array, hstack

    discourse, boundaries = example.discourse, example.boundaries
    inner = np.arange(1, len(discourse))
    labels = np.isin(inner, boundaries)
    thinning = THINNING if len(inner) > 50 * (len(boundaries) + 1) else 1
    used = labels | (inner % thinning == 0)
    inner, labels = inner[used], labels[used]
    numbers, blocks = prior.word_numbers(discourse), []
    for window in WORD_WINDOWS:
        first, stop, worth = word_window(discourse, window)
        sizes = (stop - first)[inner]
        row, column = np.repeat(np.arange(len(inner)), sizes), numbers[ranges(first[inner], sizes)]
        known = column >= 0
        shape = (len(inner), len(prior.vocabulary))
        blocks.append(csr_array((np.full(known.sum(), worth), (row[known], column[known])), shape=shape))
    cues = Cues({group: {name: v[inner] for name, v in own.items()} for group, own in example.cues.groups.items()})
    return _Rows(cues, hstack(blocks, format="csr"), labels, example.weight * np.where(labels, 1.0, thinning), inner)


def _fit(rows: Sequence[_Rows], start: Weights) -> Weights:
    from scipy.optimize import minimize
    from scipy.sparse import vstack
    from scipy.special import expit

    flats = [part.cues.flat() for part in rows]
    names = sorted({name for flat in flats for name in flat})
    dense = np.concatenate(
        [
            np.column_stack([flat.get(name, np.zeros(len(part.labels))) for name in names])
            for part, flat in zip(rows, flats, strict=True)
        ]
    )
    words = vstack([part.words for part in rows], format="csr")
    labels, weights = np.concatenate([part.labels for part in rows]), np.concatenate([part.weights for part in rows])
    offsets = np.concatenate([np.broadcast_to(part.offsets, len(part.labels)) for part in rows])
    centre = np.concatenate([[start.bias], [start.cues.get(name, 0.0) for name in names], start.words.ravel()])
    l2_weight = np.repeat([0.1, CUE_L2_WEIGHT, WORD_L2_WEIGHT], [1, len(names), start.words.size])
    split = len(names) + 1

    def loss(parameters: Floats) -> tuple[float, Floats]:
        odds = offsets + parameters[0] + dense @ parameters[1:split] + words @ parameters[split:]
        errors, pull = weights * (expit(odds) - labels), l2_weight * (parameters - centre)
        value = weights @ (np.logaddexp(0, odds) - labels * odds) + pull @ (parameters - centre) / 2
        return value, np.concatenate([[errors.sum()], errors @ dense, words.T @ errors]) + pull

    best = minimize(loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": 300, "ftol": 1e-7}).x
    cues = {**start.cues, **dict(zip(names, best[1:split].tolist(), strict=True))}
    return replace(start, bias=float(best[0]), cues=cues, words=best[split:].reshape(start.words.shape))


def _fit_edges(examples: Sequence[TopicExample], start: Prior) -> Floats:
    """The unigram models of topics' first and last sentences, as log-ratios to that of all sentences."""
    size = len(start.vocabulary) + 1
    counts = np.zeros((3, size))
    for example in examples:
        numbers, sentence = start.word_numbers(example.discourse) % size, example.discourse.sentence_of_piece
        for row, sentences in enumerate((example.boundaries, example.boundaries - 1)):
            counts[row] += np.bincount(numbers[np.isin(sentence, sentences)], minlength=size)
        counts[2] += np.bincount(numbers, minlength=size) + 1e-3
    background = counts[2] / counts[2].sum()
    expected = background * np.exp(np.pad(start.edges, ((0, 0), (0, 1))))
    shares = (counts[:2] + EDGE_SMOOTHING * expected) / (counts[:2].sum(axis=1, keepdims=True) + EDGE_SMOOTHING)
    return np.log(shares / background)[:, :-1]


def common_words(discourses: Sequence[Discourse], share: float, most: int) -> list[str]:
    """The words that occur in at least `share` of the documents, most widespread first: the candidate cue words."""
    spread = Counter(form for discourse in discourses for form in sorted(discourse.pieces.forms))
    return [form for form, count in spread.most_common(most) if count >= share * len(discourses)]
