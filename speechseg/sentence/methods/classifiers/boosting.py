"""Gradient-boosted trees (§1.2.2), which take prosody as real values and learn how it interacts with the words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.features.encoder import Labelled
from speechseg.sentence.features.summaries import Summaries
from speechseg.sentence.method import TrainOptions
from speechseg.sentence.methods.classifiers.classifier import Classifier
from speechseg.sentence.methods.classifiers.forest import MASK_BITS, Forest, Trees
from speechseg.sentence.methods.classifiers.scorer import Scorer

TREES = 130
# Fewer ends than this call for smaller trees and smaller steps.
MANY_ENDS = 20_000


def fit_booster(matrix: NDArray[np.float32], targets: NDArray[np.bool_], seed: int) -> Any:
    from sklearn.ensemble import HistGradientBoostingClassifier

    # A column that is never known makes scikit-learn fail; a constant one is simply never split on.
    matrix[:, np.isnan(matrix).all(axis=0)] = 0
    large = targets.sum() >= MANY_ENDS
    booster = HistGradientBoostingClassifier(
        max_iter=TREES,
        learning_rate=0.12 if large else 0.06,
        max_leaf_nodes=MASK_BITS if large else 12,
        min_samples_leaf=int(np.clip(len(targets) // 100, 2, 50)),
        l2_regularization=5.0,
        max_features=0.5,
        max_bins=63,
        early_stopping=False,
        random_state=seed,
    )
    return booster.fit(matrix, targets)


def export(booster: Any, count: int | None = None) -> Forest:
    """The first `count` trees. They are private to scikit-learn, so a test compares the predictions with its own."""
    trees: list[tuple[NDArray[Any], ...]] = []
    for (predictor,) in booster._predictors[:count]:
        nodes = predictor.nodes
        feature = np.where(nodes["is_leaf"], -1, nodes["feature_idx"].astype(np.int32))
        value = nodes["value"] + (0 if trees else booster._baseline_prediction.item())
        trees.append(
            (feature, nodes["num_threshold"], nodes["missing_go_to_left"], nodes["left"], nodes["right"], value)
        )
    return Forest.of(trees)


class Boosting(Classifier):
    """The log odds of an end are a sum of trees, each fitted to the gradient of the log loss left by the others."""

    name = "boosting"
    scorer_class = Trees

    @classmethod
    def learn(cls, train: Labelled, dev: Labelled, options: TrainOptions) -> Scorer:
        summaries, matrix = Summaries.fit(train, options.seed)
        options.progress(f"{cls.name}: growing {TREES} trees")
        booster = fit_booster(matrix, train.targets, options.seed)
        signs = np.where(dev.targets, -1, 1)
        stages = booster.staged_decision_function(summaries.matrix(dev.rows))
        losses = [np.logaddexp(0, signs * scores.ravel()).sum() for scores in stages]
        return Trees(summaries, export(booster, int(np.argmin(losses)) + 1))
