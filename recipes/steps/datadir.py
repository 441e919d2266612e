"""Writing a corpus as a Kaldi data directory, and taking subsets of one.

Beside Kaldi's own tables a directory may hold `ctm` and `phones.ctm` (the corpus's times, from the start of the
recording) and `topics.tsv`.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from speechseg import InputError, Phone, Word
from steps.script import write_text
from steps.user_files import read_text

Table = dict[str, str]
Topics = Sequence[tuple[float, str]]
_TABLES = ("text", "segments", "utt2spk", "wav.scp", "reco2file_and_channel")


@dataclass(frozen=True)
class Recording:
    """Timed words, a channel at a time, in which a final "." or "?" ends a sentence."""

    name: str
    words: Sequence[Word]
    topics: Topics = ()
    phones: Sequence[Phone] = ()
    text: str | None = None
    """The untimed reference, where `words` are a recogniser's."""


def read_sets(path: Path) -> dict[str, list[str]]:
    """Rows of a set's name and some of its recordings; "#" starts a comment."""
    sets = defaultdict(list)
    for line in read_text(path).splitlines():
        if fields := line.partition("#")[0].split():
            sets[fields[0]] += fields[1:]
    return sets


def write_data_dir(folder: Path, recordings: Sequence[Recording], audio: Mapping[tuple[str, str], Path]) -> None:
    """Each sentence becomes an utterance, and each channel what Kaldi calls a recording."""
    tables: dict[str, Table] = defaultdict(dict)
    for recording in recordings:
        for channel, words in _by_channel(recording.words).items():
            side = f"{recording.name}-{channel}"
            tables["reco2file_and_channel"][side] = f"{recording.name} {channel}"
            if audio:
                tables["wav.scp"][side] = str(audio[recording.name, channel])
            for number, sentence in enumerate(_sentences(words) if recording.text is None else [words]):
                utterance = f"{side}-{number:05d}"
                start, end = min(word.start or 0 for word in sentence), max(word.end or 0 for word in sentence)
                tables["text"][utterance] = recording.text or " ".join(word.text for word in sentence)
                tables["segments"][utterance] = f"{side} {start:.2f} {max(end, start + 0.02):.2f}"
                tables["utt2spk"][utterance] = side
    write_tables(folder, tables)
    write_text(folder / "ctm", "".join(ctm_rows(one.name, one.words) for one in recordings))
    if any(one.phones for one in recordings):
        write_text(folder / "phones.ctm", "".join(phone_rows(one.name, one.phones) for one in recordings))
    write_topics(folder, {one.name: one.topics for one in recordings})


def write_topics(folder: Path, topics: Mapping[str, Topics]) -> None:
    rows = [f"{name}\t{start:.2f}\t{' '.join(title.split())}\n" for name in topics for start, title in topics[name]]
    if rows:
        write_text(folder / "topics.tsv", "".join(["recording\tstart\ttitle\n", *rows]))


def ctm_rows(recording: str, words: Iterable[Word]) -> str:
    return "".join(
        f"{recording} {word.channel or 'A'} {word.start:.2f} {(word.end or 0) - (word.start or 0):.2f} "
        + "_".join(word.text.split()).replace(";", r"\;")
        + (f" NA lex {'_'.join(word.speaker.split())}\n" if word.speaker else "\n")
        for word in words
    )


def phone_rows(recording: str, phones: Iterable[Phone]) -> str:
    return ctm_rows(recording, (Word(phone.label, phone.start, phone.end, channel=phone.channel) for phone in phones))


def end_sentence(words: list[Word], mark: str) -> None:
    """Put `mark` on the last of `words`, unless it has one."""
    if words and words[-1].text[-1] not in ".?":
        words[-1] = replace(words[-1], text=words[-1].text + mark)


def fill_times(words: Sequence[Word], start: float | None = None, end: float | None = None) -> list[Word]:
    """Words that lack times share the stretch between their timed neighbours evenly, within `start` and `end`."""
    times = [start, *(time for word in words for time in (word.start, word.end)), end]
    known = [(at, time) for at, time in enumerate(times) if time is not None]
    if not known:
        return []
    edges = [(0, known[0][1]), *known, (len(times) - 1, known[-1][1])]
    for (before, early), (after, late) in pairwise(edges):
        # Odd places are starts and even ones ends, so a word's end and the next one's start get the same time.
        shares = max(after // 2 - before // 2, 1)
        for at in range(before + 1, after):
            times[at] = early + max(late - early, 0) * (at // 2 - before // 2) / shares
    spans = zip(times[1:-1:2], times[2::2], strict=True)
    return [replace(word, start=a, end=max(a or 0, b or 0)) for word, (a, b) in zip(words, spans, strict=True)]


def locate_audio(
    corpus: str, folder: str, recordings: Iterable[Recording], names: Callable[[str, str], Sequence[str]]
) -> dict[tuple[str, str], Path]:
    """Each channel's file, the first of `names(recording, channel)` found below `folder`, or else below `corpus`.

    Audio must be complete, so that every system is trained and tested alike. Only a `folder` that was named must be.
    """
    # Small files are Git LFS pointers.
    files = {path.name: path for path in Path(folder or corpus).rglob("*") if path.suffix in (".wav", ".mp3", ".opus")}
    files = {name: path for name, path in files.items() if path.stat().st_size > 1000}
    found = {}
    for key in dict.fromkeys((one.name, word.channel or "") for one in recordings for word in one.words):
        if not (name := next((name for name in names(*key) if name in files), None)):
            if folder:
                raise InputError(f"holds no {' or '.join(names(*key))}", folder)
            if files:
                print(f"No audio is used, since {names(*key)[0]} is missing", file=sys.stderr)
            return {}
        found[key] = files[name]
    return found


def read_tables(folder: Path) -> dict[str, Table]:
    if not (folder / "text").is_file():
        raise InputError("not a Kaldi data directory: it has no file named text", folder)
    tables = {}
    for name in _TABLES:
        if (folder / name).is_file() and (folder / name).stat().st_size:
            rows = (line.split(None, 1) for line in read_text(folder / name).split("\n"))
            tables[name] = {row[0]: "".join(row[1:]).strip() for row in rows if row}
    return tables


def write_tables(folder: Path, tables: Mapping[str, Table]) -> None:
    speakers = defaultdict(list)
    for utterance, speaker in sorted(tables.get("utt2spk", {}).items()):
        speakers[speaker].append(utterance)
    inverse = {speaker: " ".join(utterances) for speaker, utterances in speakers.items()}
    for name, table in {**tables, "spk2utt": inverse}.items():
        if table:
            write_text(folder / name, "".join(f"{key} {table[key]}\n" for key in sorted(table)))


def recording_of(tables: Mapping[str, Table]) -> dict[str, str]:
    """The recording, as speechseg names it, that each utterance and each of Kaldi's recordings belongs to."""
    files = {key: row.split()[0] for key, row in tables.get("reco2file_and_channel", {}).items() if row}
    sides = {key: row.split()[0] for key, row in tables.get("segments", {}).items() if row}
    keys = [*tables.get("text", {}), *sides.values()]
    return {key: files.get(sides.get(key, key), sides.get(key, key)) for key in keys}


def subset(tables: Mapping[str, Table], recordings: Collection[str]) -> dict[str, Table]:
    kept = {key for key, recording in recording_of(tables).items() if recording in recordings}
    return {name: {key: row for key, row in table.items() if key in kept} for name, table in tables.items()}


def _by_channel(words: Iterable[Word]) -> dict[str, list[Word]]:
    channels = defaultdict(list)
    for word in words:
        channels[word.channel or "A"].append(word)
    return channels


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    first = 0
    for after, word in enumerate(words, 1):
        if word.text[-1] in ".?" or after == len(words):
            yield words[first:after]
            first = after
