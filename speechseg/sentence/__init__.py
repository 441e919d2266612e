"""Sentence segmenters. A new method is one module and one line of `METHODS`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from speechseg.errors import UsageError

if TYPE_CHECKING:
    from speechseg.sentence.method import SentenceMethod

# Classes are named, not imported, so that running one method loads none of the others.
METHODS = {
    "pause": "pause:Pause",
    "hmm": "hidden_event.hmm:Hmm",
    "helm": "hidden_event.helm:Helm",
    "fhelm": "hidden_event.fhelm:FactoredHelm",
    "maxent": "classifiers.maxent:Maxent",
    "boosting": "classifiers.boosting:Boosting",
    "adaboost": "classifiers.adaboost:AdaBoost",
    "svm": "classifiers.svm:Svm",
    "tree": "classifiers.tree:Tree",
    "naive-bayes": "classifiers.naive_bayes:NaiveBayes",
    "crf": "classifiers.crf:Crf",
    "hybrid": "ensemble.hybrid:Hybrid",
    "combine": "ensemble.combine:Combine",
    "rerank": "ensemble.rerank:Rerank",
    "neural": "neural:Neural",
}


def method_class(name: str) -> type[SentenceMethod]:
    """The class behind a `--method` name."""
    if name not in METHODS:
        raise UsageError(f'there is no sentence method "{name}"; choose from {", ".join(METHODS)}')
    module, _, attribute = METHODS[name].partition(":")
    return getattr(import_module(f"{__name__}.methods.{module}"), attribute)
