"""One whole training run, from files to a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from speechseg.errors import InputError, UsageError
from speechseg.formats.read import ReadOptions, read_text, read_topic_table
from speechseg.models import Model, load_model
from speechseg.sentence import METHODS
from speechseg.sentence.helm import ARPA_SOURCE
from speechseg.sentence.method import TrainOptions
from speechseg.topic import train_prior
from speechseg.training.corpus import Corpus, Sources, named_transcripts, read_corpus
from speechseg.training.fit import check_options, shared_recordings, size, train

LANGUAGE_MODELS = ("helm", "fhelm")
# Measuring audio takes longer than training these, and they would learn nothing from it.
DEAF = ("pause", "hmm", *LANGUAGE_MODELS)


@dataclass(frozen=True)
class Job:
    """The files and choices of `speechseg train`."""

    method: str
    train: Sequence[Path]
    dev: Sequence[Path]
    options: TrainOptions = field(default_factory=TrainOptions)
    sources: Sources = field(default_factory=Sources)
    dev_phones: Path | None = None
    references: Sequence[Path] = ()
    topics: Sequence[Path] = ()
    text: Sequence[Path] = ()
    arpa: Path | None = None
    parts: Sequence[str] = ()
    """Method names and model directories."""
    adapt: str | None = None
    """A model directory, or "bundled"."""


def run(
    job: Job,
    warn: Callable[[str], None],
    bar: Callable[[], AbstractContextManager[Callable[[], None]]] = lambda: nullcontext(lambda: None),
) -> Model:
    """Read, train and tune. `bar` opens a progress bar and gives the function that moves it on by a recording."""
    options, reused = _with_models(job)
    check_options(job.method, options)
    _check_flags(job, options)
    sources = _with_side_files(job)

    def read(name: str, paths: Sequence[Path], own: Sources) -> Corpus:
        with bar() as advance:
            corpus = read_corpus(paths, own, advance)
        for warning in corpus.warnings:
            warn(warning)
        options.progress(f"{name}: " + ", ".join(f"{key} {count:,}" for key, count in size(corpus.examples).items()))
        return corpus

    # The dev set is the smaller, so a fault in it is found before the long wait.
    dev = read(
        "dev set", job.dev, replace(sources, read=replace(sources.read, phones=job.dev_phones or sources.read.phones))
    )
    training = read("training set", job.train, sources)
    if both := shared_recordings(training.examples, dev.examples):
        warn(f"the dev set repeats training data ({both[0]}), so its score, threshold and calibration will mislead")
    language = training.language or (reused[0].language if reused else options.language)
    options = replace(options, language=language, arpa=read_text(job.arpa) if job.arpa else None)
    if job.text:
        plain = Sources(ReadOptions(encoding=sources.read.encoding), language=language, listen=False)
        options = replace(options, extra_text=read("extra text", job.text, plain).examples)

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
    for flag, given in ("--audio", sources.audio and prior is None), ("--phones", sources.read.phones):
        if given and not model.uses_audio:
            warn(f"{flag} was not used: this {job.method} model has no features that come from it")
    return replace(model, topic_prior=prior, manifest=_described(job, model, reused))


def _with_models(job: Job) -> tuple[TrainOptions, list[Model]]:
    """The options with the parts named, and the models that they or `adapt` point to."""
    names, models = [], []
    for part in job.parts:
        if part not in METHODS:
            if not Path(part).exists():
                raise UsageError(f'the part "{part}" is neither a model directory nor one of {", ".join(METHODS)}')
            models.append(load_model(part))
        names.append(part if part in METHODS else models[-1].method.name)
    if job.adapt is not None:
        if job.method != "neural":
            raise UsageError("--adapt is for the neural method")
        models.append(load_model(None if job.adapt == "bundled" else job.adapt))
    return replace(job.options, parts=tuple(names), trained=tuple(model.method for model in models)), models


def _check_flags(job: Job, options: TrainOptions) -> None:
    """A flag that nothing would read is a mistake in the call, and a silent one would spoil a comparison."""
    fitted = {job.method, *(part for part in job.parts if part in METHODS)}
    # Without parts a holder trains a HELM, and a hybrid does so unless it is given a language model.
    hybrid_lacks_one = "hybrid" in fitted and not {"hmm", *LANGUAGE_MODELS}.intersection(options.parts)
    if hybrid_lacks_one or "rerank" in fitted or ("combine" in fitted and (job.method != "combine" or not job.parts)):
        fitted.add("helm")
    for flag, given, methods in (
        ("--order", options.order != TrainOptions.order, LANGUAGE_MODELS),
        ("--arpa", job.arpa, ("helm",)),
        ("--text", job.text, ("hmm", *LANGUAGE_MODELS, "neural")),
    ):
        if given and not fitted.intersection(methods):
            raise UsageError(f"{flag} is for training {', '.join(methods)}, alone or as a part")
    if options.viterbi and job.method not in ("hmm", *LANGUAGE_MODELS, "hybrid"):
        raise UsageError("--viterbi is for hmm, helm, fhelm and hybrid")


def _with_side_files(job: Job) -> Sources:
    topics: dict[str, list[tuple[float, str]]] = {}
    for path in job.topics:
        topics |= read_topic_table(path)
    references = None
    if job.references:
        found = named_transcripts(job.references, ReadOptions(encoding=job.sources.read.encoding))
        references = {transcript.recording: transcript for transcript in found}
    listen = job.method not in DEAF or bool(topics)
    return replace(job.sources, topics=topics, references=references, listen=listen)


def _described(job: Job, model: Model, reused: Sequence[Model]) -> dict[str, object]:
    """The manifest, with the names of the files. Their folders are left out, since models get passed around."""
    manifest = dict(model.manifest)
    files = {"files": job.train, "references": job.references, "topics": job.topics, "text": job.text}
    files["arpa"] = [job.arpa] if job.arpa else []
    training = {key: [path.resolve().name for path in paths] for key, paths in files.items() if paths}
    manifest["training"] = training | manifest["training"] | {"ends": job.sources.ends}
    manifest["dev"] = {"files": [path.resolve().name for path in job.dev]} | manifest["dev"]
    if reused:
        # A model made from another owes it credit, and is bound by its licence.
        keys = ("training", "licence")
        manifest["made_from"] = [
            {"method": other.method.name} | {key: other.manifest[key] for key in keys if key in other.manifest}
            for other in reused
        ]
    return manifest
