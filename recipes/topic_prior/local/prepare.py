"""Find the sentences and cues of the training and dev sets, once. usage: prepare.py CORPORA FOLDER [SET...]"""

import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from cases import Case, written
from chapters import chapters
from meetings import SETUPS, meetings

from speechseg.topic.prior.fitting import TopicExample
from speechseg.topic.prior.training import labelled_examples

# The newsletters all follow one script, so a sample says as much as the whole.
TRAINING_CHAPTERS = {"conferences": None, "devtools": None, "newsletters": 50}
DEV_CHAPTERS = (*TRAINING_CHAPTERS, "careers", "conversations", "explainers", "lessons")
MEETINGS = ("ami", "icsi")


def sets(corpora: Path) -> dict[str, Iterator[Case]]:
    found = {f"{name}.dev": chapters(corpora, name, "dev") for name in DEV_CHAPTERS}
    found["lectures.dev"] = written(corpora, "lectures", "dev")
    found |= {f"{name}.train": chapters(corpora, name, "train", most) for name, most in TRAINING_CHAPTERS.items()}
    for name in MEETINGS:
        for setup, split in product(SETUPS, ("train", "dev")):
            found[f"{name}-{setup}.{split}"] = meetings(corpora, name, split, setup)
    return found


def without_words(case: Case) -> tuple[Case, TopicExample]:
    """Once the cues are measured, the Word records are not needed, and they are slow to store."""
    [example] = labelled_examples([case.document])
    discourse = example.discourse
    discourse.sentences = [replace(s, text="", words=(), display=(), posteriors=()) for s in discourse.sentences]
    discourse.document, discourse.words = replace(case.document, sentences=discourse.sentences), []
    return replace(case, document=discourse.document), example


def load(folder: Path, name: str) -> list[tuple[Case, TopicExample]]:
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def main(corpora: Path, folder: Path, *names: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, cases in sets(corpora).items():
        if name in names or not names:
            prepared = [without_words(case) for case in cases if len(case.document.sentences) > 1]
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(prepared))
            print(f"{name}: {len(prepared)} recordings", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
