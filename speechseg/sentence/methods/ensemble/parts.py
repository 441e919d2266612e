"""Getting the methods that another method holds."""

from collections.abc import Sequence
from dataclasses import replace

from speechseg.sentence import method_class
from speechseg.sentence.method import Example, Part, SentenceMethod, TrainOptions

Resolved = SentenceMethod | type[SentenceMethod]


def resolve_parts(parts: Sequence[Part]) -> list[Resolved]:
    """Each part as a fitted method, or as the class that will fit it."""
    return [part if isinstance(part, SentenceMethod) else method_class(part) for part in parts]


def classes_to_fit(parts: Sequence[Part], options: TrainOptions) -> list[type[SentenceMethod]]:
    """The methods that `fit_parts` would train, with those that they train in turn."""
    unfitted = [part for part in resolve_parts(parts) if isinstance(part, type)]
    return [kind for part in unfitted for kind in part.trains(replace(options, parts=()))]


def fit_parts(
    parts: Sequence[Part], train: Sequence[Example], dev: Sequence[Example], options: TrainOptions
) -> list[SentenceMethod]:
    """The parts, fitted. One that already is stays as it is."""
    fitted = []
    for part in resolve_parts(parts):
        if isinstance(part, type):
            options.progress(f"training the {part.name} part")
        fitted.append(part.fit(train, dev, replace(options, parts=())) if isinstance(part, type) else part)
    return fitted
