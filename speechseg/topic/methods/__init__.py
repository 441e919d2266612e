"""The table of topic methods. Each module has `segment(requests, options, prior) -> list[Solution]`."""

from typing import NamedTuple


class Method(NamedTuple):
    module: str
    corpus_wide: bool = False
    """It estimates something across all the documents of a call, so one's result depends on the others."""


METHODS = {
    "speech": Method("speech"),
    "bayes": Method("bayes", corpus_wide=True),
    "ui": Method("ui"),
    "bayes-cue": Method("bayes_cue", corpus_wide=True),
    "bayes-cue-prop": Method("bayes_cue", corpus_wide=True),
    "texttiling": Method("texttiling"),
    "lcseg": Method("lcseg"),
    "mincut": Method("mincut"),
    "hmm": Method("hmm"),
    "classifier": Method("classifier"),
}


def is_corpus_wide(method: str) -> bool:
    """Whether the method should be given all of a batch's documents in one call."""
    return method in METHODS and METHODS[method].corpus_wide
