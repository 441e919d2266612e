"""Flags that several commands take, so that they are named and explained alike."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

Audio = Annotated[
    Path | None,
    typer.Option("--audio", metavar="FILE|DIR", help="The recording's audio, or a folder that holds RECORDING.*"),
]
FeatureTables = Annotated[
    list[Path] | None,
    typer.Option(
        "--features", metavar="TSV|DIR", help="Use every numeric column of this table, and measure nothing. Repeatable."
    ),
]
GivenPosteriors = Annotated[
    Path | None,
    typer.Option("--given-posteriors", metavar="FILE|DIR", help="Another system's posteriors, a row per word."),
]
VoiceQuality = Annotated[
    bool, typer.Option("--voice-quality", help="Measure jitter, shimmer and harmonicity too, which is slow.")
]
RunPipes = Annotated[bool, typer.Option("--run-pipes", help="Run the shell commands in a wav.scp. Trust it first.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes to work with.")]
Language = Annotated[
    str | None,
    typer.Option("--language", metavar="CODE", help="ISO 639-1 code. Default: the input's, else the model's."),
]
ModelDir = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="NAME|DIR",
        help="bundled, large, large-fast, or a directory from `speechseg train`. "
        "Default: bundled for English, and large, if downloaded, for the rest.",
    ),
]
Device = Annotated[str, typer.Option("--device", metavar="cpu|cuda", help="Where the large model runs.")]
MarkUse = Annotated[
    str,
    typer.Option(
        metavar="keep|hint|ignore",
        help="The input's sentence ends: keep them and add missing ones, weigh them as evidence, or remove them.",
    ),
]
SentenceLength = Annotated[
    float, typer.Option(metavar="X", help="Above 1 for longer sentences, below 1 for shorter ones.")
]
Threshold = Annotated[
    float | None, typer.Option(metavar="P", help="Cut at this probability of an end. Default: the model's.")
]
MaxDuration = Annotated[float | None, typer.Option(metavar="S", help="Cut sentences that last longer.")]
MaxChars = Annotated[int | None, typer.Option(metavar="N", help="Cut sentences with more characters.")]
NoTopics = Annotated[bool, typer.Option("--no-topics", help="Find sentences only.")]
Command = Callable[..., None]


def flag_group(name: str, build: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator: the command gains `build`'s parameters as flags, and receives what it returns as `name`."""
    flags = [flag.replace(kind=flag.KEYWORD_ONLY) for flag in inspect.signature(build).parameters.values()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def expanded(**values: Any) -> None:
            group = build(**{flag.name: values.pop(flag.name) for flag in flags})
            command(**values, **{name: group})

        # The group's own annotation may name a class that is not imported yet, so it is never evaluated.
        parameters = []
        for parameter in inspect.signature(command).parameters.values():
            if parameter.name == name:
                parameters += flags
            else:
                parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return expanded

    return decorate
