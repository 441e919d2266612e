"""`speechseg score`: sentences or topics against a reference."""

import json
import math
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from speechseg.cli import messages
from speechseg.errors import UsageError

command = typer.Typer(help="Score sentences or topics against a reference.", rich_markup_mode=None)

# Above this the two sides are hardly the same speech.
SUSPECT_WORD_ERROR_RATE = 0.8


class Format(StrEnum):
    table = "table"
    json = "json"


class Ends(StrEnum):
    marks = "marks"
    utterances = "utterances"
    stated = "stated"


class Unit(StrEnum):
    sentences = "sentences"
    words = "words"
    seconds = "seconds"


Against = Annotated[
    Path | None, typer.Option(metavar="HYPOTHESIS", help="A second system's output, for a paired significance test.")
]
PerRecording = Annotated[bool, typer.Option("--per-recording", help="Add a row for each recording to the table.")]
FormatFlag = Annotated[Format | None, typer.Option("--format", help="Default: json for a .json output, else table.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: standard output.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The inputs' encoding. Default: detected.")]


@command.command()
def sentences(
    reference: Annotated[Path, typer.Argument(help="A punctuated transcript in any format, or a folder of them.")],
    hypothesis: Annotated[Path, typer.Argument(help="The output of `segment`, or any punctuated transcript.")],
    uem: Annotated[Path | None, typer.Option(metavar="FILE", help="Regions to score, by md-eval's rule.")] = None,
    ends: Annotated[
        Ends, typer.Option(help="The reference's sentence ends: its marks, its utterances, or only RTTM SU rows.")
    ] = Ends.marks,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="For telling abbreviations from ends.")] = None,
    against: Against = None,
    curve: Annotated[
        bool, typer.Option("--curve", help="Add precision and recall by threshold; needs `segment --posteriors`.")
    ] = False,
    per_recording: PerRecording = False,
    format: FormatFlag = None,
    output: Output = None,
    encoding: Encoding = None,
) -> None:
    """Precision, recall, F1, error rate and NIST error of sentence ends. The two sides' words may differ.

    Two RTTM files, or any timed pair with --uem, get md-eval's exact-end SU error.
    """
    from speechseg.cli.score_sentences import SentenceJob
    from speechseg.evaluation.summary import summarise_sentences
    from speechseg.evaluation.tables import sentence_table
    from speechseg.language import language_code

    job = SentenceJob(reference, hypothesis, uem, ends.value, language and language_code(language), encoding)
    scores = job.score(hypothesis, curve)
    summary = summarise_sentences(scores, job.settings, job.score(against) if against else None)
    for name, score in scores.items():
        if score.word_errors > SUSPECT_WORD_ERROR_RATE * score.words:
            messages.warn(f"few words of {name} agree with the reference; is it the same recording?", str(hypothesis))
    _write(summary, sentence_table, per_recording, format, output, [reference, hypothesis, against, uem])


@command.command()
def topics(
    reference: Annotated[Path, typer.Argument(help="Choi files, a topic TSV or speechseg's JSON Lines.")],
    hypothesis: Annotated[Path, typer.Argument(help="Any of the same.")],
    unit: Annotated[
        Unit | None, typer.Option(help="Default: the reference's sentences if it has any, else words, else seconds.")
    ] = None,
    window: Annotated[
        float | None, typer.Option(metavar="UNITS", help="Default: half of each reference's mean topic length.")
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Take the units from here, as when both sides are tables.")
    ] = None,
    against: Against = None,
    per_recording: PerRecording = False,
    format: FormatFlag = None,
    output: Output = None,
    encoding: Encoding = None,
) -> None:
    """Pk and WindowDiff of topic boundaries, beside those of no boundary and of evenly spaced ones."""
    from speechseg.cli.score_topics import TopicJob
    from speechseg.evaluation.summary import summarise_topics
    from speechseg.evaluation.tables import topic_table

    if window is not None and not 0 < window < math.inf:
        raise UsageError(f"--window must be above 0, not {window:g}")
    job = TopicJob(reference, hypothesis, transcript, unit and unit.value, window, encoding)
    summary = summarise_topics(job.scores, job.unit, job.settings, job.score(against) if against else None)
    for name, rates in summary["recordings"].items():
        if window and rates["window"] < window - 0.5:
            messages.warn(f"{name} is too short for the window, which was cut to {rates['window']:g}", str(reference))
    _write(summary, topic_table, per_recording, format, output, [reference, hypothesis, against, transcript])


def _write(
    summary: dict[str, Any],
    table: Callable[[dict[str, Any], bool], str],
    per_recording: bool,
    format: Format | None,
    output: Path | None,
    inputs: list[Path | None],
) -> None:
    from speechseg.files import write_text
    from speechseg.formats.read import files_of

    as_json = format == Format.json if format else output is not None and output.suffix.lower() == ".json"
    text = (
        json.dumps({"version": 1, **summary}, ensure_ascii=False) + "\n" if as_json else table(summary, per_recording)
    )
    if output is None or str(output) == "-":
        sys.stdout.write(text)
    else:
        write_text(output, text, [file for path in inputs if path for file in files_of(path)])
