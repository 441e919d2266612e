"""Getting the methods that another method holds."""

from collections.abc import Sequence
from dataclasses import replace

from speechseg.sentence import method_class
from speechseg.sentence.method import Example, SentenceMethod, TrainOptions


def fit_parts(
    default: Sequence[str], train: Sequence[Example], dev: Sequence[Example], options: TrainOptions
) -> list[SentenceMethod]:
    """The parts that `options` names, else those that it holds, else `default`. One already trained is reused."""
    unused = list(options.trained)
    parts = []
    for name in options.parts or [method.name for method in unused] or default:
        part = next((method for method in unused if method.name == name), None)
        if part is None:
            options.progress(f"training the {name} part")
            part = method_class(name).fit(train, dev, replace(options, parts=(), trained=()))
        else:
            unused.remove(part)
        parts.append(part)
    return parts
