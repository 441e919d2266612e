"""Fitting a method, tuning its threshold on the dev set and describing the result."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import speechseg
from speechseg.errors import InputError, UsageError
from speechseg.evaluation.boundaries import count_boundaries
from speechseg.models import Model
from speechseg.prosody.table import column_names
from speechseg.sentence import method_class
from speechseg.sentence.calibration.threshold import best_threshold, held_out
from speechseg.sentence.method import FEATURE_GROUPS, QUESTION, STATEMENT, Example, TrainOptions
from speechseg.sentence.methods.hidden_event.helm import check_order

HOLDERS = ("hybrid", "combine", "rerank")
FEWEST_DEV_ENDS = 50


def check_options(method: str, options: TrainOptions) -> None:
    """Refuse what can be refused before any data is read."""
    for name in (method, *options.parts):
        method_class(name)
    if not options.groups:
        raise UsageError("every feature group is switched off, which leaves nothing to learn from")
    check_order(options.order)
    if method == "neural":
        from speechseg.sentence.methods.neural.train.fitting import base_network

        base_network(options)
    if options.parts and method not in HOLDERS:
        raise UsageError(f"the {method} method has no parts; --part is for {', '.join(HOLDERS)}")
    if method in HOLDERS:
        for part in options.trained:
            if extra := sorted(part.columns - set(column_names(options.groups))):
                raise UsageError(f"the trained {part.name} part uses {extra[0]}, whose feature group is switched off")
            if extra := sorted(part.word_groups - options.groups):
                raise UsageError(f"the trained {part.name} part uses the {extra[0]} features, which are switched off")


def train(method: str, train: Sequence[Example], dev: Sequence[Example], options: TrainOptions | None = None) -> Model:
    """A model of the named method, whose threshold gives the best F1 on `dev`."""
    from threadpoolctl import threadpool_limits

    options = options or TrainOptions()
    check_options(method, options)
    train, dev = ([example for example in examples if len(example.gaps)] for examples in (train, dev))
    _check_classes(train, "training")
    _check_classes(dev, "dev")
    # Sums taken in another order round differently, and the seed alone should decide the model.
    with threadpool_limits(1):
        fitted = method_class(method).fit(train, dev, options)
        options.progress("tuning the threshold on the dev set")
        probabilities, ends = held_out(fitted, dev)
    threshold = best_threshold(probabilities, ends)
    counts = count_boundaries(ends, probabilities >= threshold)
    scores = {name: round(100 * getattr(counts, name), 2) for name in ("f1", "precision", "recall", "nist_error")}
    manifest = {
        "speechseg": speechseg.__version__,
        "features": {
            "groups": [group for group in FEATURE_GROUPS if group in options.groups],
            "columns": [name for name in column_names() if name in fitted.columns],
        },
        "training": {**size(train), "seed": options.seed},
        "dev": {**size(dev), **scores},
    }
    return Model(fitted, threshold, options.language, manifest=manifest)


def size(examples: Sequence[Example]) -> dict[str, Any]:
    labels = np.concatenate([example.labels for example in examples])
    return {
        "recordings": len({example.recording for example in examples}),
        "words": len(labels),
        "statements": int(np.sum(labels == STATEMENT)),
        "questions": int(np.sum(labels == QUESTION)),
    }


def shared_recordings(train: Sequence[Example], dev: Sequence[Example]) -> list[str]:
    """The dev recordings that are in the training set too, under any name."""
    seen = {tuple(example.gaps.tokens) for example in train if len(example.gaps) >= 20}
    return sorted({example.recording for example in dev if tuple(example.gaps.tokens) in seen})


def dev_warnings(train: Sequence[Example], dev: Sequence[Example]) -> Iterator[str]:
    """Why a threshold and a calibration from this dev set should not be trusted."""
    if both := shared_recordings(train, dev):
        yield f"the dev set repeats training data ({both[0]}), so its score, threshold and calibration will mislead"
    if (ends := sum(np.count_nonzero(example.labels[:-1]) for example in dev)) < FEWEST_DEV_ENDS:
        yield f"the dev set has too few sentence ends ({ends}) for a reliable threshold; a few hundred are needed"
    timed = [any("pause" in example.gaps.columns for example in examples) for examples in (train, dev)]
    if timed == [True, False]:
        yield "the dev set has no word times, so the threshold and calibration will suit words alone"


def _check_classes(examples: Sequence[Example], name: str) -> None:
    inner = [example.labels[:-1] for example in examples]
    if not any(labels.any() for labels in inner):
        raise InputError(f"the {name} data has no sentence ends between its words")
    if all(labels.all() for labels in inner):
        raise InputError(f"the {name} data has a single class: a sentence ends after every word")
