"""`speechseg train`: a model directory from punctuated transcripts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from speechseg.cli import messages
from speechseg.cli.flags import Audio, Jobs, RunPipes
from speechseg.cli.reading import with_read_options
from speechseg.cli.score import Ends
from speechseg.errors import UsageError
from speechseg.sentence import METHODS

if TYPE_CHECKING:
    from speechseg.formats.read import ReadOptions

LANGUAGE_MODELS, OTHER_MODELS = "Language models", "Building on other models"


def _flag(metavar: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


@with_read_options
def command(
    train: Annotated[
        list[Path], typer.Argument(metavar="TRAIN...", help="Punctuated transcripts, or folders.", show_default=False)
    ],
    *,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help=f"One of {', '.join(METHODS.built_in)}, or a plug-in.")
    ],
    dev: Annotated[
        list[Path], typer.Option("--dev", metavar="DEV", help="Held-out transcripts to tune on. Repeatable.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model directory to write.")],
    ends: Annotated[
        Ends, typer.Option(help="The sentence ends: the marks, the utterances, or only RTTM SU rows and CoNLL-U's.")
    ] = Ends.marks,
    reference: Annotated[
        list[Path] | None, _flag("PATH", "True transcripts, where TRAIN and DEV are a recogniser's. Repeatable.")
    ] = None,
    audio: Audio = None,
    dev_phones: Annotated[Path | None, _flag("CTM", "The dev set's phones, if --phones lacks them.")] = None,
    topics: Annotated[list[Path] | None, _flag("TSV", "Topic starts, to learn a topic prior too. Repeatable.")] = None,
    without: Annotated[
        list[str] | None,
        _flag("GROUPS", "Features to switch off, with commas: lexical, tags, pause, pitch, duration, energy, turns."),
    ] = None,
    language: Annotated[str | None, _flag("CODE", "ISO 639-1 code. Default: the input's, else en.")] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed gives the same model.")
    ] = 0,
    order: Annotated[int, _flag("N", "The n-gram order.", LANGUAGE_MODELS)] = 3,
    text: Annotated[list[Path] | None, _flag("FILE", "More punctuated text. Repeatable.", LANGUAGE_MODELS)] = None,
    arpa: Annotated[
        Path | None, _flag("FILE", "Use this ARPA model instead of estimating one.", LANGUAGE_MODELS)
    ] = None,
    viterbi: Annotated[
        bool, typer.Option("--viterbi", help="Decode the best path, not posteriors.", rich_help_panel=LANGUAGE_MODELS)
    ] = False,
    part: Annotated[
        list[str] | None,
        _flag("NAME|DIR", 'For hybrid, combine or rerank: a method, a model or "bundled". Repeatable.', OTHER_MODELS),
    ] = None,
    adapt: Annotated[str | None, _flag("bundled|DIR", "For neural: the model to start from.", OTHER_MODELS)] = None,
    run_pipes: RunPipes = False,
    jobs: Jobs = 1,
    read_options: "ReadOptions",
) -> None:
    """Train a sentence model, tune its threshold on DEV, and save it for `segment --model`."""
    from speechseg.language import language_code
    from speechseg.models import save_model
    from speechseg.models.save import check_destination
    from speechseg.sentence.method import FEATURE_GROUPS, TrainOptions
    from speechseg.training import SideInputs, TrainingRun, run

    off = {group.strip() for groups in without or () for group in groups.split(",")}
    if unknown := sorted(off - set(FEATURE_GROUPS)):
        raise UsageError(f'there is no feature group "{unknown[0]}"; choose from {", ".join(FEATURE_GROUPS)}')
    options = TrainOptions(frozenset(FEATURE_GROUPS) - off, seed, progress=messages.say, order=order, viterbi=viterbi)
    sources = SideInputs(
        read_options, ends.value, language and language_code(language), audio, run_pipes=run_pipes, jobs=jobs
    )
    job = TrainingRun(
        method,
        train,
        dev,
        options,
        sources,
        dev_phones=dev_phones,
        references=reference or (),
        topics=topics or (),
        text=text or (),
        arpa=arpa,
        parts=part or (),
        adapt=adapt,
    )
    check_destination(output)
    model = run(job, messages.warn, messages.progress)
    save_model(model, output)
    summary = "dev F1 {f1:.1f}, precision {precision:.1f}, recall {recall:.1f}".format(**model.manifest["dev"])
    print(f"{output}: {method}, {summary}, threshold {model.threshold}")
