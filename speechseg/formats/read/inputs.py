"""From paths to transcripts: files, folders, Kaldi data directories and standard input."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from speechseg.errors import InputError
from speechseg.formats.read import kaldi, rttm, table
from speechseg.formats.read.assemble import Result, assemble
from speechseg.formats.read.fields import locate
from speechseg.formats.read.kaldi_tables import KaldiTables, find_symbols
from speechseg.formats.read.options import DEFAULTS, ReadOptions, StrPath
from speechseg.formats.read.side_files import SideFiles
from speechseg.formats.read.source import Source
from speechseg.transcript import Transcript

_NOT_TRANSCRIPTS = re.compile(
    r"[.~].*|.*~|(?:readme|licen[cs]e|copying)(?:\..*)?|thumbs\.db|desktop\.ini|segments|utt2\w+|spk2\w+|reco2\w+"
    r"|(?:words|phones)\.txt|.*\bphones?\.ctm|.*\btopics\.tsv|.*\.(?:scp|ark|uem|log|html?|png|jpe?g|pdf|zip|np[yz]|sh|py"
    r"|wav|flac|mp3|ogg|oga|opus|aiff?|au|caf|sph|m4[abv]|mp4|aac|wma|amr|mkv|mov|avi|webm)",
    re.IGNORECASE,
)


def _is_folder(path: Path) -> bool:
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
        with Source(path) as source:
            return rttm.matches(source) and "LEXEME" not in source.head.upper()
    except InputError:
        return False


def find_inputs(paths: Iterable[StrPath]) -> list[Path]:
    """The paths, with each folder replaced by the transcripts in it. One that cannot be read stays, to be reported."""
    found = []
    for path in map(Path, paths):
        found += (_transcripts_in(path) if _is_folder(path) else []) or [path]
    return found


def files_of(path: StrPath, options: ReadOptions = DEFAULTS) -> list[Path]:
    """Every file that reading `path` may open, so that no output is written over one."""
    named = (options.phones, options.speakers, options.word_symbols, options.phone_symbols)
    files = [Path(name) for name in named if name is not None]
    for found in find_inputs([path]):
        folder = found if _is_folder(found) else found.parent
        try:
            files += sorted(found.iterdir()) if _is_folder(found) else [found]
            symbols = [find_symbols(folder, name) for name in ("words.txt", "phones.txt")]
            files += filter(None, [*KaldiTables.paths(folder, options), *symbols])
        except OSError:
            continue
    return [file for file in dict.fromkeys(files) if os.path.isfile(file)]  # noqa: PTH113


def read_each(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Result]:
    """Each recording, or the error that keeps a file or a recording from being read. The others still follow."""
    if options.format is not None:
        table.named(options.format)
    for found in find_inputs([path]):
        try:
            yield from _read_folder(found, options) if _is_folder(found) else _read_file(found, options)
        except InputError as error:
            yield error
        except OSError as error:
            yield InputError((error.strerror or str(error)).lower(), error.filename or found)


def read_transcripts(path: StrPath, options: ReadOptions = DEFAULTS) -> Iterator[Transcript]:
    """The recordings of a file, a folder, a Kaldi data directory or "-". Stops at the first fault."""
    for result in read_each(path, options):
        if isinstance(result, InputError):
            raise result
        yield result


def _read_folder(folder: Path, options: ReadOptions) -> Iterator[Result]:
    if not kaldi.is_data_directory(folder):
        next(folder.iterdir(), None)  # Raises if the cause is that the folder cannot be listed.
        raise InputError("the folder holds no transcripts", folder)
    words, phones = kaldi.main_files(folder)
    format = "kaldi" if words.name.removesuffix(".gz") == "text" else "ctm"
    yield from _read_file(words, replace(options, format=format, phones=options.phones or phones))


def _read_file(path: Path, options: ReadOptions) -> Iterator[Result]:
    with Source(path, options.encoding) as source:
        format = table.named(options.format or table.detect(source))
        side_files = SideFiles(options, source.path and path.parent, source.stem)
        results = iter(format.read(source, options) if source.head_lines else ())
        result: Result | None = next(results, None) or assemble(source.stem, [])
        while result is not None:
            try:
                if isinstance(result, InputError):
                    raise result
                result = side_files.add_to(replace(result, source=source.name))
            except InputError as error:
                result = locate(error, source=source.name)
            yield result
            result = next(results, None)
