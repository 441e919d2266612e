"""One whole training run, from files to a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path

from speechseg.errors import InputError, MissingExtraError, UsageError
from speechseg.formats.read import ReadOptions, read_text, read_topic_table
from speechseg.language import base_code
from speechseg.models import Model, load_model
from speechseg.sentence import METHODS
from speechseg.sentence.calibration.threshold import f1_at, held_out
from speechseg.sentence.method import Example, TrainOptions
from speechseg.sentence.methods.ensemble.rerank import helm_inside
from speechseg.sentence.methods.hidden_event.helm import ARPA_SOURCE
from speechseg.topic import train_prior
from speechseg.training.corpus import Corpus, SideInputs, named_transcripts, read_corpus
from speechseg.training.fit import check_options, dev_warnings, size, train

LANGUAGE_MODELS = ("helm", "fhelm")
# Measuring audio takes longer than training these, and they would learn nothing from it.
DEAF = ("pause", "hmm", *LANGUAGE_MODELS)
BUNDLED = "bundled"
UNMARKED_TEXT = "no sentence ends: --text needs final marks such as . or ?, whatever --ends says"


@dataclass(frozen=True)
class TrainingRun:
    """The files and choices of `speechseg train`."""

    method: str
    train: Sequence[Path]
    dev: Sequence[Path]
    options: TrainOptions = field(default_factory=TrainOptions)
    sources: SideInputs = field(default_factory=SideInputs)
    dev_phones: Path | None = None
    references: Sequence[Path] = ()
    topics: Sequence[Path] = ()
    text: Sequence[Path] = ()
    arpa: Path | None = None
    parts: Sequence[str] = ()
    """Method names, model directories and "bundled"."""
    adapt: str | None = None
    """A model directory, or "bundled"."""


def run(
    job: TrainingRun,
    warn: Callable[[str], None],
    bar: Callable[[], AbstractContextManager[Callable[[], None]]] = lambda: nullcontext(lambda: None),
) -> Model:
    """Read, train and tune. `bar` opens a progress bar and gives the function that moves it on by a recording."""
    options, reused = _with_models(job)
    check_options(job.method, options)
    _check_flags(job, options)
    sources = _with_side_files(job)
    options = replace(options, arpa=read_text(job.arpa) if job.arpa else None)

    def read(name: str, paths: Sequence[Path], own: SideInputs, no_ends: str | None = None) -> Corpus:
        with bar() as advance:
            corpus = read_corpus(paths, own, advance, no_ends)
        for warning in corpus.warnings:
            warn(warning)
        options.progress(f"{name}: " + ", ".join(f"{key} {count:,}" for key, count in size(corpus.examples).items()))
        return corpus

    # The dev set is the smaller, so a fault in it is found before the long wait.
    dev = read(
        "dev set", job.dev, replace(sources, read=replace(sources.read, phones=job.dev_phones or sources.read.phones))
    )
    training = read("training set", job.train, sources)
    for warning in dev_warnings(training.examples, dev.examples):
        warn(warning)
    language = training.language or (reused[0].language if reused else options.language)
    options = replace(options, language=language)
    training.examples, dev.examples = training.examples_in(language), dev.examples_in(language)
    if language != (job.sources.language or TrainOptions.language):
        options.progress(f'the language is taken to be "{language}"; --language sets another')
    for part in reused if job.parts else ():
        if part.method.word_groups and base_code(part.language) != base_code(language):
            warn(f'the trained {part.method.name} part knows the words of "{part.language}", not of "{language}"')
    if job.text:
        plain = SideInputs(ReadOptions(encoding=sources.read.encoding), language=language, listen=False)
        options = replace(options, extra_text=read("extra text", job.text, plain, UNMARKED_TEXT).examples)

    prior = None
    if job.topics:
        if not training.documents:
            raise InputError("names none of the training recordings", ", ".join(map(str, job.topics)))
        options.progress(f"learning the topic prior from {len(training.documents)} recordings")
        prior = train_prior(
            *([replace(d, language=d.language or language) for d in c.documents] for c in (training, dev))
        )
    try:
        model = train(job.method, training.examples, dev.examples, options)
    except InputError as error:
        if error.source == ARPA_SOURCE:
            raise InputError(error.cause, job.arpa, error.place) from error
        raise
    if job.adapt is not None:
        _compare(job.adapt, reused[-1], model, dev.examples, options.progress, warn)
    for flag, given in ("--audio", sources.audio and prior is None), ("--phones", sources.read.phones):
        if given and not model.uses_audio:
            warn(f"{flag} was not used: this {job.method} model has no features that come from it")
    return replace(model, topic_prior=prior, manifest=_described(job, model, reused))


def _compare(
    name: str,
    base: Model,
    adapted: Model,
    dev: Sequence[Example],
    progress: Callable[[str], None],
    warn: Callable[[str], None],
) -> None:
    """Little data can do a network harm, and its own dev score does not show that."""
    before = round(f1_at(*held_out(base.method, dev), base.threshold), 2)
    progress(f"before adapting: dev F1 {before:.1f}")
    if adapted.manifest["dev"]["f1"] < before:
        warn(f"adapting lowered the dev F1, so {name} suits this data better than the new model does")


def _with_models(job: TrainingRun) -> tuple[TrainOptions, list[Model]]:
    """The options with the parts named, and the models that they or `adapt` point to."""
    names, models = [], []
    for part in job.parts:
        if part not in METHODS:
            if part != BUNDLED and not Path(part).exists():
                choices = ", ".join([BUNDLED, *METHODS])
                raise UsageError(f'the part "{part}" is neither a model directory nor one of {choices}')
            models.append(load_model(None if part == BUNDLED else part))
        names.append(part if part in METHODS else models[-1].method.name)
    if job.adapt is not None:
        if job.method != "neural":
            raise UsageError("--adapt is for the neural method")
        models.append(load_model(None if job.adapt == BUNDLED else job.adapt))
    return replace(job.options, parts=tuple(names), trained=tuple(model.method for model in models)), models


def _to_fit(job: TrainingRun, options: TrainOptions) -> set[str]:
    """The methods that this job will train, with the HELM that a holder trains for itself."""
    fitted = {job.method, *(part for part in job.parts if part in METHODS)}
    supplied = {
        "hybrid": bool({"hmm", *LANGUAGE_MODELS}.intersection(options.parts)),
        "combine": bool(job.parts),
        "rerank": any(map(helm_inside, options.trained)),
    }
    # A holder that is itself a part is given nothing.
    lacking = any(holder in job.parts or (holder == job.method and not has) for holder, has in supplied.items())
    return fitted | {"helm"} if lacking and "lexical" in options.groups else fitted


def _check_flags(job: TrainingRun, options: TrainOptions) -> None:
    """A flag that nothing would read is a mistake in the call, and a silent one would spoil a comparison."""
    fitted = _to_fit(job, options)
    if job.text and "lexical" not in options.groups:
        raise UsageError("--text teaches words, and the lexical features are switched off")
    if job.arpa and options.order != TrainOptions.order:
        raise UsageError("--order cannot change a language model that comes from an ARPA file")
    for flag, given, methods in (
        ("--order", options.order != TrainOptions.order, LANGUAGE_MODELS),
        ("--arpa", job.arpa, ("helm",)),
        ("--text", job.text, ("hmm", *LANGUAGE_MODELS, "neural")),
    ):
        if given and not fitted.intersection(methods):
            raise UsageError(f"{flag} is for training {', '.join(methods)}, alone or as a part")
    if options.viterbi and job.method not in ("hmm", *LANGUAGE_MODELS, "hybrid"):
        raise UsageError("--viterbi is for hmm, helm, fhelm and hybrid")
    if "neural" in fitted and find_spec("torch") is None:
        raise MissingExtraError("training the neural method", "train")


def _with_side_files(job: TrainingRun) -> SideInputs:
    topics: dict[str, list[tuple[float, str]]] = {}
    for path in job.topics:
        topics |= read_topic_table(path)
    references = None
    if job.references:
        found = named_transcripts(job.references, ReadOptions(encoding=job.sources.read.encoding))
        references = {transcript.recording: transcript for transcript in found}
    listen = job.method not in DEAF or bool(topics)
    return replace(job.sources, topics=topics, references=references, listen=listen)


def _described(job: TrainingRun, model: Model, reused: Sequence[Model]) -> dict[str, object]:
    """The manifest, with the names of the files. Their folders are left out, since models get passed around."""
    manifest = dict(model.manifest)
    files = {"files": job.train, "references": job.references, "topics": job.topics, "text": job.text}
    files["arpa"] = [job.arpa] if job.arpa else []
    training = {key: [path.resolve().name for path in paths] for key, paths in files.items() if paths}
    manifest["training"] = training | manifest["training"] | {"ends": job.sources.ends}
    manifest["dev"] = {"files": [path.resolve().name for path in job.dev]} | manifest["dev"]
    if reused:
        # A model made from another owes it credit, and is bound by its licence.
        keys = ("training", "licence", "credit", "made_from")
        manifest["made_from"] = [
            {"method": other.method.name} | {key: other.manifest[key] for key in keys if key in other.manifest}
            for other in reused
        ]
    return manifest
