"""Fitted scikit-learn classifiers as plain arrays, which are saved without pickling and run without scikit-learn."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from speechseg.sentence.calibration.logistic import Floats, logit, sigmoid
from speechseg.sentence.methods.classifiers import boosting
from speechseg.sentence.methods.classifiers.forest import Forest
from speechseg.sentence.methods.classifiers.scorer import Arrays, prefixed, under

Matrix = NDArray[np.float32]
ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda values: values,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "logistic": sigmoid,
}
# A vote of 0 or 1 would otherwise be a log-odds of ±14, and swamp the calibration.
LEAST_VOTE = 1e-3


def own_scores(classifier: Any, matrix: Matrix) -> Floats:
    """A number per row that rises with the odds of an end."""
    if hasattr(classifier, "decision_function"):
        return np.asarray(classifier.decision_function(matrix), np.float64)
    votes = (
        classifier.predict_proba(matrix)[:, 1] if hasattr(classifier, "predict_proba") else classifier.predict(matrix)
    )
    return _log_odds(votes)


def _log_odds(votes: Floats) -> Floats:
    return logit(np.clip(votes, LEAST_VOTE, 1 - LEAST_VOTE))


def export(classifier: Any, sample: Matrix) -> Arrays | None:
    """The classifier as arrays, if one of our forms gives the same scores on the sample as it does."""
    expected = own_scores(classifier, sample)
    for form in _linear, _perceptron, _voting_trees, _boosted_trees, _histogram_trees:
        try:
            arrays = form(classifier, sample)
            if np.allclose(exported_scores(arrays, sample), expected, rtol=1e-3, atol=1e-3):
                return arrays
        except (AttributeError, LookupError, TypeError, ValueError):
            continue  # It is not of this form.
    return None


def exported_scores(arrays: Arrays, matrix: Matrix) -> Floats:
    if forest := under("forest", arrays):
        values = Forest(**forest).predict(matrix) + arrays["offset"]
    else:
        values = matrix.astype(np.float64)
        for layer in range(len(under("weights", arrays))):
            values = ACTIVATIONS[str(arrays["activation"])](values) if layer else values
            values = values @ arrays[f"weights.{layer}"] + arrays[f"biases.{layer}"]
        values = values[:, 0]
    output = str(arrays["output"])
    return values if output == "score" else _log_odds(sigmoid(values) if output == "log-odds" else values)


def _layers(weights: Any, biases: Any, activation: str, output: str) -> Arrays:
    arrays = {"activation": np.array(activation), "output": np.array(output)}
    for layer, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
        arrays |= {f"weights.{layer}": np.asarray(weight, float), f"biases.{layer}": np.asarray(bias, float)}
    return arrays


def _linear(classifier: Any, sample: Matrix) -> Arrays:
    return _layers([np.reshape(classifier.coef_, (-1, 1))], [classifier.intercept_], "identity", "score")


def _perceptron(classifier: Any, sample: Matrix) -> Arrays:
    return _layers(classifier.coefs_, classifier.intercepts_, classifier.activation, "log-odds")


def _forest(forest: Forest, offset: float, output: str) -> Arrays:
    arrays = prefixed("forest", {field.name: getattr(forest, field.name) for field in fields(Forest)})
    return arrays | {"offset": np.array(offset), "output": np.array(output)}


def _nodes(tree: Any, values: Floats) -> tuple[NDArray[Any], ...]:
    feature = np.maximum(tree.feature, -1)
    return feature, tree.threshold, tree.missing_go_to_left, tree.children_left, tree.children_right, values


def _voting_trees(classifier: Any, sample: Matrix) -> Arrays:
    trees = [one.tree_ for one in getattr(classifier, "estimators_", [classifier])]
    return _forest(Forest.of([_nodes(tree, tree.value[:, 0, 1] / len(trees)) for tree in trees]), 0.0, "vote")


def _boosted_trees(classifier: Any, sample: Matrix) -> Arrays:
    trees = [one.tree_ for one in classifier.estimators_[:, 0]]
    forest = Forest.of([_nodes(tree, tree.value[:, 0, 0] * classifier.learning_rate) for tree in trees])
    # The score that boosting starts from is private, but it is whatever the trees leave over.
    return _forest(forest, float((own_scores(classifier, sample[:1]) - forest.predict(sample[:1]))[0]), "score")


def _histogram_trees(classifier: Any, sample: Matrix) -> Arrays:
    return _forest(boosting.export(classifier), 0.0, "score")
