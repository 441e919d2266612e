"""Topics over sentences: a lexical score and a boundary prior go into a search, and each topic gets a title."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from speechseg.topic.methods import METHODS, is_corpus_wide
from speechseg.topic.options import CUE_GROUPS, TopicOptions
from speechseg.topic.records import TopicDocument, TopicResult

if TYPE_CHECKING:
    from speechseg.topic.prior.model import check_prior
    from speechseg.topic.prior.training import train_prior
    from speechseg.topic.segment import check_request, segment_topics

__all__ = [
    "CUE_GROUPS",
    "METHODS",
    "TopicDocument",
    "TopicOptions",
    "TopicResult",
    "check_prior",
    "check_request",
    "is_corpus_wide",
    "segment_topics",
    "train_prior",
]

# These need numpy, which `--help` should not wait for.
_MODULES = {
    "check_prior": "prior.model",
    "check_request": "segment",
    "segment_topics": "segment",
    "train_prior": "prior.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
