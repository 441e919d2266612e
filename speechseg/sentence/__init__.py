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
    "hmm": "hmm:Hmm",
    "helm": "helm:Helm",
    "fhelm": "fhelm:FactoredHelm",
    "maxent": "maxent:Maxent",
    "boosting": "boosting:Boosting",
    "adaboost": "adaboost:AdaBoost",
    "svm": "svm:Svm",
    "tree": "tree:Tree",
    "naive-bayes": "naive_bayes:NaiveBayes",
    "crf": "crf:Crf",
    "hybrid": "hybrid:Hybrid",
    "combine": "combine:Combine",
    "rerank": "rerank:Rerank",
    "neural": "neural:Neural",
}


def method_class(name: str) -> type[SentenceMethod]:
    """The class behind a `--method` name."""
    if name not in METHODS:
        raise UsageError(f'there is no sentence method "{name}"; choose from {", ".join(METHODS)}')
    module, _, attribute = METHODS[name].partition(":")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
