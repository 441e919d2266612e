"""`speechseg features`: the table of prosodic features."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from speechseg.cli.flags import Audio, Jobs, RunPipes
from speechseg.cli.reading import with_read_options
from speechseg.errors import MissingExtraError

if TYPE_CHECKING:
    from speechseg.formats.read import ReadOptions
    from speechseg.transcript import AudioLink, Transcript


@with_read_options
def command(
    transcript: Annotated[Path, typer.Argument(metavar="INPUT", help="A transcript or a folder.", show_default=False)],
    *,
    audio: Audio = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PATH", help="A TSV file, or a folder. Default: stdout.")
    ] = None,
    run_pipes: RunPipes = False,
    jobs: Jobs = 1,
    read_options: "ReadOptions",
) -> None:
    """Write the pause, pitch, duration, energy and turn features of the gap after each word, as TSV.

    With --audio, words that lack their own times are aligned first. What cannot be known is NaN.
    """
    from speechseg.align import needs_alignment
    from speechseg.audio import usable_audio
    from speechseg.cli.recordings import Target, write_each
    from speechseg.prosody.extract import extract
    from speechseg.prosody.measure import Measurement, measure
    from speechseg.prosody.tsv import HEADER, rows

    def work(recording: "Transcript") -> tuple[list[str], tuple[str, ...]]:
        links, warnings = usable_audio(recording, audio, run_pipes)
        if links and needs_alignment(recording):
            recording = _aligned(recording, links, jobs)
        measured = measure(recording, links, jobs) if links else Measurement({})
        text = "".join(rows(recording.recording, table) for table in extract(recording, measured.tracks))
        return [text], recording.warnings + warnings + measured.warnings

    write_each(transcript, audio, read_options, [Target(output, ".tsv", HEADER)], work)


def _aligned(recording: "Transcript", links: "tuple[AudioLink, ...]", jobs: int) -> "Transcript":
    """As in `segment`, words that the aligner cannot take go on with the times that they have, and a warning."""
    from speechseg.align import align
    from speechseg.language import base_code, evident_language

    if base_code(recording.language or evident_language(recording.words) or "en") != "en":
        warning = "the words were not aligned to the audio: only English can be"
    else:
        try:
            return align(recording, links, jobs)
        except MissingExtraError as fault:
            if not recording.timed:
                raise
            warning = f"the word times stay estimates: {fault}"
    return replace(recording, warnings=(*recording.warnings, warning))
