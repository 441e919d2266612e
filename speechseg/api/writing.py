"""Results as files."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict, Unpack

from speechseg.errors import UsageError
from speechseg.files import Inputs, StrPath
from speechseg.formats.write import WRITERS, Output, WriteOptions, Writer
from speechseg.transcript import Segmentation, Transcript


class WriteKeywords(TypedDict, total=False):
    posteriors: bool
    line_chars: int
    cue_lines: int
    cue_seconds: float
    cue_chars: int | None
    page_audio: Literal["embed", "link", "none"]
    references: Mapping[str, Transcript]


def write(
    results: Segmentation | Iterable[Segmentation],
    path: StrPath | None = None,
    format: str | Writer | None = None,
    **options: Unpack[WriteKeywords],
) -> None:
    """Write to a file, whole or not at all; to a folder, a file per recording; or, with no path, to standard output.

    The extension picks the format unless `format` does. A result is never written over its own transcript or audio.
    """
    with Output(path, None if format is None else WRITERS.name_for(format), WriteOptions(**options)) as output:
        for result in [results] if isinstance(results, Segmentation | Transcript) else results:
            if not isinstance(result, Segmentation):
                raise UsageError(f"write takes what segment returns, and then the path; got {type(result).__name__}")
            if target := output.path_for(result.recording) or output.path:
                Inputs(filter(None, [result.source, *(link.location for link in result.audio)])).refuse(target)
            output.add(result)
