"""The `large` sentence method."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from speechseg.encoder import XLM_ROBERTA, Checkpoint, Encoder, Encoding, load_encoder, require_encoder
from speechseg.encoder.probe import OpeningProbe, opening_probe
from speechseg.errors import UsageError
from speechseg.language import UNDETERMINED
from speechseg.language.casing import as_name, upper
from speechseg.prosody.table import GapTable
from speechseg.sentence.method import Example, Prediction, Stored, TrainOptions
from speechseg.sentence.methods.large.head import ACRONYM, head_inputs, head_outputs, text_key
from speechseg.sentence.methods.large.rereader import Rereader
from speechseg.sentence.methods.neural import Neural
from speechseg.sentence.methods.neural.calibrated import (
    NO_TIMES,
    WORDS_AND_TIMES,
    NetworkMethod,
    has_times,
)
from speechseg.sentence.methods.neural.network import CAPITAL, COMMA, Floats, Network

# Chosen for F1 on the dev sets.
COMMA_LOG_ODDS, CAPITAL_LOG_ODDS = -1.0, -0.5
WITH_ENGLISH, REREAD = "with English, ", "reread, "
ENGLISH_PART, REREADER_PREFIX = "english", "rereader."


@dataclass(frozen=True, eq=False)
class Large(NetworkMethod):
    """The head reads the encoder's states and the times, and then gets a second opinion.

    In English that comes from a `neural` network, which has met twenty times as much English talk as the head has, and
    far more real pauses. In other languages it comes from the `rereader`, which triples the cost.
    """

    name: ClassVar[str] = "large"
    accepts = frozenset({"adapt"})
    # Twice as many cost a third more, and came no nearer to the whole recording's ends on an Earnings-21 dev call.
    live_context = 16

    head: Network
    checkpoint: Checkpoint = XLM_ROBERTA
    english: Neural | None = None
    rereader: Rereader | None = None
    knows_commas: bool = True
    knows_capitals: bool = True
    device: str = "cpu"
    encodings: Mapping[tuple[str, ...], Encoding] = field(default_factory=dict, repr=False)
    """By their words, texts that training reads again and again. Neither this nor `device` is stored."""
    rereadings: dict[bytes, Floats] = field(default_factory=dict, repr=False)
    """The rereader's outputs for those texts, by the head's."""

    @classmethod
    def check(cls, options: TrainOptions) -> None:
        super().check(options)
        if "lexical" not in options.groups:
            raise UsageError("the large method reads words, and the lexical features are switched off")
        require_encoder((cls.base(options) or cls).checkpoint)

    @classmethod
    def fit(cls, train: Sequence[Example], dev: Sequence[Example], options: TrainOptions) -> Large:
        """Adapts the head in `options.trained` if there is one, and otherwise starts from nothing."""
        from speechseg.sentence.methods.large.train.fitting import encode_examples, fit_head
        from speechseg.sentence.methods.neural.train.finishing import calibrated, with_audio_correction
        from speechseg.sentence.methods.neural.train.fitting import has_labels, input_columns
        from speechseg.sentence.methods.neural.train.passage import passages_of

        base, allowed = cls.base(options), frozenset(options.columns)
        method = base or cls(Network({}), cls.checkpoint, knows_commas=False, knows_capitals=False)
        passages, taught = passages_of(train), [example for example in train if len(example.gaps)]
        encodings = encode_examples(method.encoder, [*taught, *dev], options.progress)
        columns = input_columns(passages, options, base is not None)
        method = replace(
            method,
            head=fit_head(taught, encodings, columns, options, base.head if base else None),
            timing_columns=columns,
            audio_correction=method.audio_correction.keeping(allowed),
            # The second opinion would bring back the features that were switched off.
            english=method.english if method.english and method.english.timing_columns <= allowed else None,
            calibration={},
            knows_commas=method.knows_commas or has_labels(passages, "commas"),
            knows_capitals=method.knows_capitals or has_labels(passages, "capitals"),
            encodings=encodings,
            rereadings={},
        )
        method = calibrated(with_audio_correction(method, taught, allowed), dev)
        if any(method._rereads(example.gaps) for example in dev):
            method = replace(calibrated(method.fast, dev), rereader=method.rereader)
        return replace(method, encodings={key: encodings[key] for key in (text_key(example.gaps) for example in dev)})

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.checkpoint, self.device)

    @property
    def opening_probe(self) -> OpeningProbe | None:
        return opening_probe(self.checkpoint, self.device)

    @property
    def word_groups(self) -> frozenset[str]:
        return frozenset({"lexical"})

    @property
    def languages(self) -> Sequence[str]:
        return (*self.checkpoint.languages, UNDETERMINED)

    @property
    def fast(self) -> Large:
        """The same, but reading every text only once."""
        return replace(self, rereader=None)

    def _asks_english(self, gaps: GapTable) -> bool:
        return self.english is not None and self.english.reads(gaps)

    def _rereads(self, gaps: GapTable) -> bool:
        return self.rereader is not None and not self._asks_english(gaps)

    def kind(self, gaps: GapTable) -> str:
        opinion = WITH_ENGLISH if self._asks_english(gaps) else REREAD if self.rereader else ""
        return opinion + (WORDS_AND_TIMES if has_times(gaps) else NO_TIMES)

    def network_outputs(self, gaps: GapTable) -> Floats:
        return self._outputs(gaps, self._encoding(gaps))

    def _encoding(self, gaps: GapTable) -> Encoding | None:
        if not len(gaps):
            return None
        kept = self.encodings and self.encodings.get(text_key(gaps))
        return kept or self.encoder.encode_words(gaps.words, gaps.language)

    def _outputs(self, gaps: GapTable, encoding: Encoding | None) -> Floats:
        if encoding is None:
            return np.empty((2 if self._asks_english(gaps) or self.rereader else 1, 0, ACRONYM + 1), np.float32)
        own = head_outputs(self.head, encoding, head_inputs(gaps.tokens, self.timing(gaps)))
        if self.english and self._asks_english(gaps):
            return np.stack([own, np.hstack([self.english.network_outputs(gaps)[0], own[:, ACRONYM:]])])
        if self.rereader is None:
            return own[None]
        kept = self.rereadings if self.encodings and text_key(gaps) in self.encodings else {}
        if (key := own.tobytes()) not in kept:
            kept[key] = self.rereader.outputs(self.encoder, encoding, own)
        return np.stack([own, kept[key]])

    def predict_last(self, gaps: GapTable, count: int, state: Any = None) -> tuple[Prediction, Sequence[Any]]:
        """A live stream reads each word several times as it is, so it does without the rereader."""
        return NetworkMethod.predict_last(self.fast, gaps, count, state)

    def predict(self, gaps: GapTable) -> Prediction:
        encoding, probe = self._encoding(gaps), self.opening_probe
        each = self._outputs(gaps, encoding)
        posteriors, outputs = self.posteriors_from(gaps, each), each.mean(axis=0)
        unusual, is_english = (self.english and self.english.spellings) or {}, self._asks_english(gaps)
        spellings = {}
        for at in np.flatnonzero(outputs[:, CAPITAL] > CAPITAL_LOG_ODDS).tolist() if self.knows_capitals else ():
            token = gaps.tokens[at]
            spell = upper if outputs[at, ACRONYM] > 0 and "'" not in token else as_name
            known = unusual.get(token, "")
            # "iPhone" is spelt so in any language, but "US" and "IT" are ordinary words in some.
            fits = known and (is_english or re.search("[a-z][A-Z]", known))
            spellings[at] = known if fits else spell(token, gaps.language)
        commas = outputs[:, COMMA] > COMMA_LOG_ODDS if self.knows_commas else None
        return Prediction(posteriors, commas, spellings, probe.scores(encoding) if probe and encoding else None)

    def store(self) -> Stored:
        settings = {
            "checkpoint": asdict(self.checkpoint),
            **self.shared_settings(),
            "knows_commas": self.knows_commas,
            "knows_capitals": self.knows_capitals,
        }
        arrays = dict(self.head.weights)
        if self.rereader:
            arrays |= {REREADER_PREFIX + name: values for name, values in self.rereader.weights.items()}
        arrays = {name: values.astype(np.float16) for name, values in arrays.items()}
        return Stored(settings, arrays, parts={ENGLISH_PART: self.english} if self.english else {})

    @classmethod
    def restore(cls, stored: Stored) -> Large:
        settings, english = stored.settings, stored.parts.get(ENGLISH_PART)
        if not isinstance(english, Neural | None):
            raise TypeError("its English part is not a neural model")
        checkpoint = Checkpoint(**settings["checkpoint"])
        require_encoder(checkpoint, stored.device)
        head = {name: values.astype(np.float32) for name, values in stored.arrays.items()}
        rereader = {
            name.removeprefix(REREADER_PREFIX): head.pop(name)
            for name in list(head)
            if name.startswith(REREADER_PREFIX)
        }
        pairs = {opinion + kind: 2 for opinion in (WITH_ENGLISH, REREAD) for kind in (NO_TIMES, WORDS_AND_TIMES)}
        return cls(
            Network(head),
            checkpoint,
            english,
            Rereader(rereader) if rereader else None,
            bool(settings["knows_commas"]),
            bool(settings["knows_capitals"]),
            stored.device,
            **cls.shared_fields(settings, pairs),
        )
