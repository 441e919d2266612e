"""Reading the two sides of a score, and pairing their recordings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from speechseg.cli import messages
from speechseg.errors import InputError
from speechseg.formats.read import ReadOptions, read_transcripts
from speechseg.transcript import Transcript

Item = TypeVar("Item")
_NAMES_SHOWN = 5


def read_side(path: Path, options: ReadOptions) -> dict[str, Transcript]:
    recordings: dict[str, Transcript] = {}
    for transcript in read_transcripts(path, options):
        if recordings.setdefault(transcript.recording, transcript) is not transcript:
            raise InputError(f"holds the recording {transcript.recording} twice", path)
        for warning in transcript.warnings:
            messages.warn(warning, transcript.source)
    return recordings


def match_recordings(
    reference: Mapping[str, object], reference_path: Path, other: Mapping[str, Item], other_path: Path
) -> dict[str, Item]:
    """`other` under the reference's names. Leaving out a recording could improve a score, so none may be missing."""
    if len(reference) == len(other) == 1:
        # A file that names no recording has only its own name, and ref.txt may well be scored against hyp.txt.
        (name,), ((other_name, item),) = reference, other.items()
        if _is_stem(name, reference_path) or _is_stem(other_name, other_path):
            return {name: item}
    if missing := reference.keys() - other.keys():
        raise InputError(f"lacks {_listed(missing)}, which {reference_path} has", other_path)
    if missing := other.keys() - reference.keys():
        raise InputError(f"lacks {_listed(missing)}, which {other_path} has", reference_path)
    return {name: other[name] for name in reference}


def _is_stem(recording: str, path: Path) -> bool:
    if str(path) == "-":
        return recording == "stdin"
    named_inside = {".ctm", ".rttm", ".stm", ".jsonl", ".tsv"} & {suffix.lower() for suffix in path.suffixes}
    return not named_inside and recording == Path(path.name.removesuffix(".gz")).stem


def _listed(recordings: Iterable[str]) -> str:
    names = sorted(recordings)
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"the recording{'s' * (len(names) > 1)} {', '.join(names[:_NAMES_SHOWN])}{more}"
