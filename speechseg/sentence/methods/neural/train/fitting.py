"""From labelled examples to a `Neural`: training or adapting the network, then calibrating it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from speechseg.errors import InputError
from speechseg.language import UNDETERMINED
from speechseg.prosody.table import ACOUSTIC_COLUMNS, GapTable, column_names
from speechseg.sentence.calibration.logistic import fit_logistic
from speechseg.sentence.features.conditions import AUDIO_ONLY
from speechseg.sentence.method import NONE, Example, TrainOptions
from speechseg.sentence.methods.neural.audio_correction import AudioCorrection
from speechseg.sentence.methods.neural.inputs import INPUT_COLUMNS
from speechseg.sentence.methods.neural.method import KINDS, NO_TIMES, Neural, end_log_odds
from speechseg.sentence.methods.neural.packing import pack, unpack
from speechseg.sentence.methods.neural.train.loop import Curriculum, TrainingSource, learn
from speechseg.sentence.methods.neural.train.passage import Passage, recordings_of
from speechseg.sentence.methods.neural.train.voices import usual_stretches, voices_of
from speechseg.sentence.methods.neural.vocabulary import UNKNOWN, Vocabulary
from speechseg.tokens import token

MOST_WORDS, MOST_PAIRS = 24_000, 40_000
PASSES, FEWEST_WORDS_SEEN, MOST_WORDS_SEEN = 10, 80_000, 12_000_000
ADAPTING_PASSES, ADAPTING_PACE = 4, 0.2


def fit(train: Sequence[Example], dev: Sequence[Example], options: TrainOptions) -> Neural:
    """Adapts the network in `options.trained` if there is one, and otherwise starts from nothing."""
    base = base_network(options)
    passages, extra = (
        [channel for channels in recordings_of(examples) for channel in channels]
        for examples in (train, options.extra_text)
    )
    allowed = frozenset(column_names(options.groups)) - options.without
    timed = any(passage.timed for passage in passages)
    columns = allowed & INPUT_COLUMNS if timed or base else allowed & {"speaker_change", "run_before", "run_after"}
    reads = "lexical" in options.groups
    if not reads and not any(_knows(example, allowed) for example in train):
        raise InputError(f"the training data has no features of these groups: {', '.join(sorted(options.groups))}")

    vocabulary = Vocabulary.count(
        [(passage.tokens.tolist(), 1.0) for passage in passages + extra], MOST_WORDS, MOST_PAIRS
    )
    usual, start = usual_stretches(passages, vocabulary), None
    if base is not None:
        vocabulary, usual, start = _enlarged(base, vocabulary.words)
    wordless_share = TrainingSource.wordless_share if reads else 1
    sources = [TrainingSource(passages, wordless_share=wordless_share)]
    if extra and reads:
        sources.append(TrainingSource(extra, 2.0, 0.5, voiced_share=0.8, untimed_share=0))
    voices = voices_of(passages, vocabulary, usual) if extra else []
    curriculum = Curriculum(sources, vocabulary, usual, [(1.0, voices)] if voices else [], columns)
    words = sum(source.words for source in sources) * (ADAPTING_PASSES if base else PASSES)
    words = min(max(words, FEWEST_WORDS_SEEN // (4 if base else 1)), MOST_WORDS_SEEN)
    network = learn(curriculum, words, options.seed, options.progress, start, ADAPTING_PACE if base else 1.0)

    language = options.language if reads else None
    method = Neural(unpack(pack(network)), vocabulary, usual, language, columns, knows_commas=_has(passages, "commas"))
    if _has(passages, "capitals"):
        method = replace(method, spellings=unusual_spellings(_capitalised(train)))
    if base is not None:
        method = _inheriting(method, base, allowed)
    return calibrated(with_audio_correction(method, train, allowed), dev)


def base_network(options: TrainOptions) -> Neural | None:
    """The network to adapt, if there is one."""
    return next((method for method in options.trained if isinstance(method, Neural)), None)


def _knows(example: Example, columns: Iterable[str]) -> bool:
    return any(np.isfinite(example.gaps.column(name)).any() for name in columns)


def _enlarged(
    base: Neural, words: Sequence[str]
) -> tuple[Vocabulary, NDArray[np.float32], dict[str, NDArray[np.float32]]]:
    """The base network with rows for new words, which start out as the unknown word that they were."""
    vocabulary = base.vocabulary.extended(words)
    embedding, old = base.network.weights["embedding"], base.vocabulary.first_pair_row
    added = vocabulary.first_pair_row - old
    embedding = np.concatenate([embedding[:old], embedding[[UNKNOWN] * added], embedding[old:]])
    return vocabulary, np.pad(base.usual_stretch, (0, added)), {**base.network.weights, "embedding": embedding}


def _inheriting(method: Neural, base: Neural, allowed: frozenset[str]) -> Neural:
    """What the base knew and the new data may not teach: audio, and in its own language commas and capitals."""
    terms = {name: term for name, term in base.audio_correction.terms.items() if name in allowed}
    method = replace(
        method, audio_correction=AudioCorrection(terms, base.audio_correction.measures_pauses and "silence" in allowed)
    )
    if not base.reads(GapTable((), language=method.language or UNDETERMINED)):
        return method
    spellings = None if base.spellings is None else {**base.spellings, **(method.spellings or {})}
    return replace(
        method,
        knows_commas=method.knows_commas or base.knows_commas,
        spellings=method.spellings if spellings is None else spellings,
    )


def _has(passages: Sequence[Passage], labels: str) -> bool:
    return any((getattr(passage, labels) == 1).any() for passage in passages)


def _capitalised(examples: Sequence[Example]) -> Counter[str]:
    return Counter(
        word.text.strip("\"'(),.;:?!")
        for example in examples
        for word, before in zip(example.gaps.words[1:], example.labels, strict=False)
        if before == NONE and word.text != word.text.lower()
    )


def unusual_spellings(capitalised: Mapping[str, int], least: int = 2) -> dict[str, str]:
    """Each token's commonest form with capitals, where that is not simply a capital first letter ("CEO", "iPhone")."""
    commonest: dict[str, str] = {}
    for form, count in sorted(capitalised.items(), key=lambda item: (-item[1], item[0])):
        if count >= least and token(form) == form.lower():
            commonest.setdefault(form.lower(), form)
    return {lower: form for lower, form in commonest.items() if form != lower.capitalize()}


def with_audio_correction(method: Neural, examples: Sequence[Example], allowed: frozenset[str]) -> Neural:
    """The method with its audio correction fitted, if any of the examples has audio or phones.

    Phones alone do not replace a correction that was learnt from audio, which would leave the method deaf.
    """
    acoustic = [name for names in ACOUSTIC_COLUMNS.values() for name in names if name in allowed]
    heard = [example for example in examples if _knows(example, acoustic)]
    by_ear = method.audio_correction.columns & AUDIO_ONLY
    if not heard or (by_ear and not any(_knows(example, AUDIO_ONLY) for example in heard)):
        return method
    log_odds = np.concatenate([end_log_odds(method.outputs(example.gaps)[0]) for example in heard])
    ends = np.concatenate([example.labels != NONE for example in heard])
    return replace(
        method, audio_correction=AudioCorrection.fit([example.gaps for example in heard], log_odds, ends, allowed)
    )


def calibrated(method: Neural, dev: Sequence[Example]) -> Neural:
    """Platt scaling for each kind of input, on `dev` as it is, without its times, and without its words.

    An untimed `dev` shows only how the words alone should be scaled, so every kind of input then takes that line.
    """
    scores: dict[str, list[tuple[NDArray[np.floating], NDArray[np.bool_]]]] = {}
    for example in dev:
        gaps = example.gaps
        views = [gaps, gaps.keeping(())]
        if method.kind(gaps) != NO_TIMES:
            views.append(GapTable(gaps.words, gaps.columns, gaps.channel, UNDETERMINED))
        for kind, view in {method.kind(view): view for view in reversed(views)}.items():
            log_odds = end_log_odds(method.outputs(view)[0])
            scores.setdefault(kind, []).append((log_odds[:-1], example.labels[:-1] != NONE))
    calibration = {}
    for kind, pairs in scores.items():
        log_odds, ends = (np.concatenate(side) for side in zip(*pairs, strict=True))
        slope, intercept = fit_logistic(log_odds[:, None], ends)
        calibration[kind] = float(slope), float(intercept)
    if NO_TIMES in calibration:
        calibration |= {kind: calibration[NO_TIMES] for kind in KINDS if kind not in calibration}
    return replace(method, calibration=calibration)
