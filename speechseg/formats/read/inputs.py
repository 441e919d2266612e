"""Which files a path stands for."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from speechseg.errors import InputError
from speechseg.formats.read.options import DEFAULTS, ReadOptions, StrPath
from speechseg.formats.read.parsing.input_file import InputFile
from speechseg.formats.read.parsing.kaldi_tables import KaldiTables, find_symbols
from speechseg.formats.read.readers import kaldi, rttm

_NOT_TRANSCRIPTS = re.compile(
    r"[.~].*|.*~|(?:readme|licen[cs]e|copying)(?:\..*)?|thumbs\.db|desktop\.ini|segments|utt2\w+|spk2\w+|reco2\w+"
    r"|(?:words|phones)\.txt|.*\bphones?\.ctm|.*\btopics\.tsv|.*\.(?:scp|ark|uem|log|html?|png|jpe?g|pdf|zip|np[yz]|sh|py"
    r"|wav|flac|mp3|ogg|oga|opus|aiff?|au|caf|sph|m4[abv]|mp4|aac|wma|amr|mkv|mov|avi|webm)",
    re.IGNORECASE,
)


def is_folder(path: Path) -> bool:
    return os.fspath(path) != "-" and os.path.isdir(path)  # noqa: PTH112 (this one never raises)


def _transcripts_in(folder: Path) -> list[Path]:
    """A plain folder's inputs. Empty for a Kaldi data directory, which is one input itself."""
    try:
        if kaldi.is_data_directory(folder):
            return []
        names = (path for path in folder.iterdir() if not _NOT_TRANSCRIPTS.fullmatch(path.name.removesuffix(".gz")))
        return sorted(path for path in names if not path.is_dir() and not _is_diarisation(path))
    except OSError:
        return []


def _is_diarisation(path: Path) -> bool:
    if not path.name.removesuffix(".gz").lower().endswith(".rttm"):
        return False
    try:
        with InputFile(path) as source:
            return rttm.matches(source) and "LEXEME" not in source.head.upper()
    except InputError:
        return False


def find_inputs(paths: Iterable[StrPath]) -> list[Path]:
    """The paths, with each folder replaced by the transcripts in it. One that cannot be read stays, to be reported."""
    found = []
    for path in map(Path, paths):
        found += (_transcripts_in(path) if is_folder(path) else []) or [path]
    return found


def files_of(path: StrPath, options: ReadOptions = DEFAULTS) -> list[Path]:
    """Every file that reading `path` may open, so that no output is written over one."""
    named = (options.phones, options.speakers, options.word_symbols, options.phone_symbols)
    files = [Path(name) for name in named if name is not None]
    files += [file for folder in files if is_folder(folder) for file in folder.glob("*")]
    for found in find_inputs([path]):
        folder = found if is_folder(found) else found.parent
        try:
            files += sorted(found.iterdir()) if is_folder(found) else [found]
            symbols = [find_symbols(folder, name) for name in ("words.txt", "phones.txt")]
            files += filter(None, [*KaldiTables.paths(folder, options), *symbols])
        except OSError:
            continue
    return [file for file in dict.fromkeys(files) if os.path.isfile(file)]  # noqa: PTH113
