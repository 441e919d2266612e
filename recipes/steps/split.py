"""split SOURCE OUT N: deal the recordings of a CTM or a data directory into at most N parts, and print how many."""

import shutil
from collections import defaultdict
from pathlib import Path

from steps.script import run


def main(source: str, out: str, jobs: str) -> None:
    shutil.rmtree(out, ignore_errors=True)
    Path(out).mkdir(parents=True)
    split = _split_data_dir if Path(source).is_dir() else _split_ctm
    print(split(Path(source), Path(out), int(jobs)))


def deal(sizes: dict[str, int], jobs: int) -> list[list[str]]:
    """Parts of nearly equal size: the largest recording goes first, each to the part that is smallest so far."""
    parts: list[list[str]] = [[] for _ in range(min(jobs, len(sizes)))]
    loads = [0] * len(parts)
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        parts[lightest].append(name)
        loads[lightest] += sizes[name]
    return [sorted(part) for part in parts]


def _split_ctm(source: Path, out: Path, jobs: int) -> int:
    rows = defaultdict(list)
    with source.open("rb") as lines:
        for line in lines:
            rows[line.split(None, 1)[0].decode()].append(line)
    parts = deal({name: len(lines) for name, lines in rows.items()}, jobs)
    for number, names in enumerate(parts, 1):
        (out / f"{number}.ctm").write_bytes(b"".join(line for name in names for line in rows[name]))
    return len(parts)


def _split_data_dir(source: Path, out: Path, jobs: int) -> int:
    from steps.datadir import read_tables, recording_of, subset, write_tables

    tables, sizes = read_tables(source), defaultdict(int)
    recordings = recording_of(tables)
    for utterance, text in tables["text"].items():
        sizes[recordings[utterance]] += len(text)
    parts = deal(sizes, jobs)
    for number, names in enumerate(parts, 1):
        write_tables(out / str(number), subset(tables, set(names)))
    return len(parts)


if __name__ == "__main__":
    run(main)
