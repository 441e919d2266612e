"""One decision tree (§1.2.2), the classifier of the first prosodic segmenters."""

from typing import Any

import numpy as np

from speechseg.sentence.features.encoder import Labelled
from speechseg.sentence.features.summaries import Summaries
from speechseg.sentence.method import TrainOptions
from speechseg.sentence.methods.classifiers.classifier import Classifier, tuned
from speechseg.sentence.methods.classifiers.forest import Forest, Trees
from speechseg.sentence.methods.classifiers.scorer import Scorer

# The fewest gaps in a leaf, as multiples of the square root of their number.
LEAF_SIZES = (0.2, 0.5, 1.2)


def export(fitted: Any) -> Forest:
    """A leaf's value is the log odds of its training gaps, with half a gap added to each class."""
    tree = fitted.tree_
    others, ends = (tree.value[:, 0] * tree.n_node_samples[:, None] + 0.5).T
    feature = np.maximum(tree.feature, -1)
    return Forest.of(
        [
            (
                feature,
                tree.threshold,
                tree.missing_go_to_left,
                tree.children_left,
                tree.children_right,
                np.log(ends / others),
            )
        ]
    )


class Tree(Classifier):
    """CART with the entropy criterion. It splits n-grams by their rate of ends, as CART splits any category."""

    name = "tree"
    scorer_class = Trees

    @classmethod
    def learn(cls, train: Labelled, dev: Labelled, options: TrainOptions) -> Scorer:
        from sklearn.tree import DecisionTreeClassifier

        summaries, matrix = Summaries.fit(train, options.seed, log_linear=False)

        def learn(leaf_size: float) -> Scorer:
            fewest = max(int(leaf_size * len(matrix) ** 0.5), 1)
            tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=fewest, random_state=options.seed)
            return Trees(summaries, export(tree.fit(matrix, train.targets)))

        return tuned(learn, LEAF_SIZES, train, dev)
