"""Another method's likely cuts, rescored with features of the whole sentences between them (§1.2.5)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from speechseg.errors import UsageError
from speechseg.lm.backoff import Scores
from speechseg.prosody.table import GapTable
from speechseg.sentence.calibration.logistic import logit, three_way
from speechseg.sentence.calibration.threshold import end_probability
from speechseg.sentence.method import NONE, QUESTION, Example, Posteriors, SentenceMethod, Stored, TrainOptions, finite
from speechseg.sentence.methods.ensemble.hybrid import DEFAULT_CLASSIFIER, Hybrid
from speechseg.sentence.methods.ensemble.parts import fit_parts
from speechseg.sentence.methods.ensemble.rerank_features import GROUP_COLUMNS, SentenceFeatures, Wording, feature_names
from speechseg.sentence.methods.ensemble.rerank_lattice import WIDTH, Indices, SentenceLattice
from speechseg.sentence.methods.hidden_event.helm import Helm

# The precision of a Gaussian prior on the weights, centred where the base method's posteriors come back unchanged.
REGULARISATION = 10.0


@dataclass(frozen=True, eq=False)
class Rerank(SentenceMethod):
    """P(segmentation) ∝ exp Σ w · f(sentence), over the lattice: a semi-Markov conditional random field.

    The first feature is the base method's log-odds at the sentence's end. The weights are fitted on dev, because
    the base is too sure of the data that it was trained on. Gaps that pruning settled keep the base's posteriors.
    """

    name = "rerank"
    base: SentenceMethod
    wording: Wording | None
    prosody: tuple[str, ...]
    """The columns that whole-sentence features read."""
    weights: Scores

    @classmethod
    def fit(cls, train: Sequence[Example], dev: Sequence[Example], options: TrainOptions) -> Self:
        if len(options.parts or options.trained) > 1:
            raise UsageError("the rerank method rescores one method, so it takes one part")
        lexical, soft = "lexical" in options.groups, replace(options, viterbi=False)
        (base,) = fit_parts([Hybrid.name if lexical else DEFAULT_CLASSIFIER], train, dev, soft)
        wording = Wording.learn(helm_inside(base) or Helm.fit(train, dev, soft), train) if lexical else None
        prosody = tuple(
            name
            for group, name in GROUP_COLUMNS.items()
            if group in options.groups and any(not np.isnan(example.gaps.column(name)).all() for example in dev)
        )
        unchanged = np.append(1.0, np.zeros(len(feature_names(lexical, prosody))))
        method = cls(base, wording, prosody, unchanged)
        options.progress("weighing whole-sentence features")
        return replace(method, weights=method._fit_weights([example for example in dev if len(example.gaps)]))

    def posteriors(self, gaps: GapTable) -> Posteriors:
        base = self.base.posteriors(gaps)
        if not len(gaps):
            return base
        ends = end_probability(base).astype(np.float64)
        question = base[:, QUESTION] / np.maximum(ends, np.finfo(float).tiny)
        lattice = SentenceLattice.prune(ends)
        scores = np.zeros((len(lattice.nodes), WIDTH))
        for nodes, skipped, features in self._arc_features(gaps, ends, lattice):
            scores[nodes, skipped] = features @ self.weights
        cuts = lattice.forward_backward(scores)[0].sum(axis=1)
        ends[lattice.nodes[~lattice.anchors] - 1] = cuts[~lattice.anchors]
        return three_way(np.clip(ends, 0, 1), np.minimum(question, 1))

    def _arc_features(
        self, gaps: GapTable, ends: Scores, lattice: SentenceLattice
    ) -> Iterator[tuple[Indices, int, Scores]]:
        features, odds = SentenceFeatures(gaps, self.wording, self.prosody), logit(ends)
        for nodes, skipped in lattice.arcs():
            start, stop = lattice.nodes[nodes - 1 - skipped], lattice.nodes[nodes]
            yield nodes, skipped, np.column_stack([odds[stop - 1], features(start, stop)])

    def _fit_weights(self, dev: Sequence[Example]) -> Scores:
        """Maximise the probability of the reference's path through the lattice."""
        from scipy.optimize import minimize

        lattices, cells, blocks, true_cells, offset = [], [], [], [], 0
        for example in dev:
            ends = end_probability(self.base.posteriors(example.gaps))
            lattice = SentenceLattice.prune(ends)
            for nodes, skipped, features in self._arc_features(example.gaps, ends, lattice):
                cells.append((offset + nodes) * WIDTH + skipped)
                blocks.append(features.astype(np.float32))
            path_nodes, path_skips = lattice.nearest_path(example.labels != NONE)
            true_cells.append((offset + path_nodes) * WIDTH + path_skips)
            lattices.append(lattice)
            offset += len(lattice.nodes)
        joined, arcs, design = (
            SentenceLattice.join(lattices),
            np.concatenate(cells),
            np.concatenate(blocks, dtype=float),
        )
        observed = design[np.isin(arcs, np.concatenate(true_cells))].sum(axis=0)

        def loss(weights: Scores) -> tuple[float, Scores]:
            scores = np.zeros((offset, WIDTH))
            scores.flat[arcs] = design @ weights
            posteriors, log_total = joined.forward_backward(scores)
            away = weights - self.weights
            value = log_total - weights @ observed + REGULARISATION / 2 * away @ away
            gradient = posteriors.ravel()[arcs] @ design - observed + REGULARISATION * away
            return value / offset, gradient / offset

        return minimize(loss, self.weights, jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-7}).x

    @property
    def columns(self) -> frozenset[str]:
        return self.base.columns.union(self.prosody)

    @property
    def word_groups(self) -> frozenset[str]:
        return self.base.word_groups | ({"lexical"} if self.wording else set())

    def store(self) -> Stored:
        names = ["base", *feature_names(self.wording is not None, self.prosody)]
        settings = {"columns": self.prosody, "weights": dict(zip(names, self.weights.tolist(), strict=True))}
        if self.wording is None:
            return Stored(settings, parts={"base": self.base})
        own = {} if self.wording.helm is helm_inside(self.base) else {"language-model": self.wording.helm}
        return Stored(settings, {"length_ratios": self.wording.length_ratios}, parts={"base": self.base, **own})

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        base, weights, prosody = stored.parts["base"], stored.settings["weights"], tuple(stored.settings["columns"])
        helm = helm_inside(stored.parts.get("language-model", base))
        wording = Wording(helm, stored.arrays["length_ratios"]) if helm and "language_model" in weights else None
        names = ["base", *feature_names(wording is not None, prosody)]
        return cls(base, wording, prosody, finite([weights[name] for name in names], len(names)))


def helm_inside(method: SentenceMethod) -> Helm | None:
    """The HELM that a reranker shares with this base. Without one it trains its own."""
    inner = method.language_model if isinstance(method, Hybrid) else method
    return inner if isinstance(inner, Helm) else None
