"""prepare.py DATA TRAIN DEV TEST CTM PHONES TOPICS NEEDS_TRAINING RUN_PIPES: the user's corpus as the recipe's sets.

Paths that were not given are empty. The user's own files are only read.
"""

import sys
from pathlib import Path

from steps.datadir import Table, ctm_rows, phone_rows, read_tables, recording_of, subset, write_tables, write_topics
from steps.script import run, write_text
from steps.user_files import audio_links, has_word_ctm, read_topic_table

from speechseg import InputError, Transcript, read_all

ROTATION = ("train", "test", "dev", "train", "train")
"""Recordings are dealt to the sets in this order, by name."""


def main(
    data: str, train: str, dev: str, test: str, ctm: str, phones: str, topics: str, training: str, pipes: str, *_: str
) -> None:
    given = {"train": train, "dev": dev, "test": test} if training == "true" else {"test": test}
    if any(given.values()) == bool(data) or (not data and not all(given.values())):
        raise InputError("give either --data, or all of --train, --dev and --test")
    folders = {name: Path(folder or data) for name, folder in given.items()}
    tables = {folder: read_tables(folder) for folder in folders.values()}
    members = {name: _recordings(tables[folder]) for name, folder in folders.items()}
    if data and training == "true":
        members = _deal(members["test"], data)
    _check_apart(members)
    topic_table = read_topic_table(topics) if topics else {}
    if unknown := topic_table.keys() - {name for names in members.values() for name in names}:
        raise InputError(f"{min(unknown)} is not a recording of the data", topics)
    if topic_table and not topic_table.keys() & members["test"]:
        print("No test recording has topics, so none will be scored", file=sys.stderr)

    audio = {folder: _usable_audio(folder, tables[folder], pipes == "true") for folder in tables}
    timed = {folder: _read_times(folder, ctm, phones) for folder in tables}
    for name, folder in folders.items():
        out = Path("data", name)
        own = {**tables[folder], "wav.scp": audio[folder] if all(audio.values()) else {}}
        write_tables(out, subset(own, set(members[name])))
        write_topics(out, {recording: topic_table.get(recording, ()) for recording in members[name]})
        if any(timed.values()):
            _write_times(out, members[name], timed[folder], ctm or folder)


def _recordings(tables: dict[str, Table]) -> list[str]:
    recordings = recording_of(tables)
    return sorted({recordings[utterance] for utterance, text in tables.get("text", {}).items() if text})


def _deal(recordings: list[str], data: str) -> dict[str, list[str]]:
    if len(recordings) < 3:
        raise InputError("needs three recordings to train, tune and test on; --methods bundled needs only one", data)
    return {name: [r for n, r in enumerate(recordings) if ROTATION[n % len(ROTATION)] == name] for name in ROTATION}


def _check_apart(members: dict[str, list[str]]) -> None:
    for other in ("train", "dev"):
        if shared := set(members["test"]) & set(members.get(other, ())):
            raise InputError(f"the recording {min(shared)} is in both {other} and test")


def _usable_audio(folder: Path, tables: dict[str, Table], run_pipes: bool) -> Table:
    """`wav.scp` with absolute paths, or nothing if any entry cannot be used."""
    links = audio_links(folder)
    entries = {}
    for key in tables.get("wav.scp", {}):
        for link in links(key):
            if not (run_pipes if link.is_command else Path(link.location).is_file()):
                cause = "is a command, and --run-pipes is false" if link.is_command else "is missing"
                print(f"{folder}: no audio is used, since that of {key} {cause}", file=sys.stderr)
                return {}
            entries[key] = link.location if link.is_command else str(Path(link.location).absolute())
    return entries


def _read_times(folder: Path, ctm: str, phones: str) -> dict[str, Transcript]:
    if not ctm and not has_word_ctm(folder):
        if phones:
            raise InputError("phone times need word times: give --ctm too", phones)
        return {}
    segments = folder / "segments"
    found = read_all(ctm or folder, phones=phones or None, segments=segments if segments.exists() else None)
    return {one.recording: one for one in found}


def _write_times(out: Path, recordings: list[str], timed: dict[str, Transcript], source: str | Path) -> None:
    if missing := set(recordings) - timed.keys():
        raise InputError(f"has no word times for the recording {min(missing)}", source)
    write_text(out / "ctm", "".join(ctm_rows(name, timed[name].words) for name in recordings))
    if rows := "".join(phone_rows(name, timed[name].phones) for name in recordings):
        write_text(out / "phones.ctm", rows)


if __name__ == "__main__":
    run(main)
