"""Timed sentences and titled topics from a recogniser's words and the audio.

>>> import speechseg
>>> result = speechseg.segment("It rained. Did Prof. Okoye stay?")
>>> [sentence.text for sentence in result.sentences]
['It rained.', 'Did Prof. Okoye stay?']
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from speechseg.api import Segmenter, read, read_all, segment, write
    from speechseg.errors import InputError, MissingExtraError, SpeechsegError, UsageError
    from speechseg.topic import TopicOptions
    from speechseg.transcript import Segmentation, Sentence, Topic, Transcript, Word

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "MissingExtraError",
    "Segmentation",
    "Segmenter",
    "Sentence",
    "SpeechsegError",
    "Topic",
    "TopicOptions",
    "Transcript",
    "UsageError",
    "Word",
    "read",
    "read_all",
    "segment",
    "write",
]

# The names are imported on first use, so that the command starts without numpy. The rest are in `api`.
_MODULES = {
    **dict.fromkeys(("InputError", "MissingExtraError", "SpeechsegError", "UsageError"), "errors"),
    **dict.fromkeys(("Segmentation", "Sentence", "Topic", "Transcript", "Word"), "transcript"),
    "TopicOptions": "topic",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
