"""prepare.py CORPUS AUDIO SETS: Earnings-22 to train on; recognised Earnings-21 to tune and test on."""

import csv
import re
from pathlib import Path

from steps.datadir import Recording, end_sentence, fill_times, locate_audio, read_sets, write_data_dir
from steps.script import run
from steps.user_files import read_text

from speechseg import InputError, Word

RECOGNISERS = {"kaldi": "rev/kaldi/nlp", "google": "google", "amazon": "amazon", "speechmatics": "speechmatics"}
DEV_RECOGNISER = "kaldi"
LEAST_TIMED_SHARE = 0.8
"""The publisher's alignment failed on much of some Earnings-22 calls, which are left out."""
_MARKS = {".": ".", "!": ".", "?": "?"}
_NOT_SPEECH = re.compile(r"<.*>|\W*")


def main(corpus: str, audio: str, sets_file: str, *_: str) -> None:
    root, calls = Path(corpus), read_sets(Path(sets_file))
    sets = {"train": training_calls(root, calls.get("train"))}
    sets["dev"] = [recognised(root, call, DEV_RECOGNISER) for call in calls["dev"]]
    for recogniser in RECOGNISERS:
        sets[f"test_{recogniser}"] = [recognised(root, call, recogniser) for call in calls["test"]]
    every_call = (call for recordings in sets.values() for call in recordings)
    files = locate_audio(corpus, audio, every_call, lambda name, _: [f"{name}.mp3", f"{name}.wav"])
    for name, recordings in sets.items():
        write_data_dir(Path("data", name), recordings, files)


def training_calls(root: Path, chosen: list[str] | None) -> list[Recording]:
    folder = root / "earnings22" / "transcripts" / "force_aligned_nlp_references"
    calls = []
    for name in chosen or sorted(path.name.removesuffix(".aligned.nlp") for path in folder.glob("*.aligned.nlp")):
        words = read_nlp(folder / f"{name}.aligned.nlp")
        if sum(word.start is not None for word in words) > LEAST_TIMED_SHARE * len(words):
            calls.append(Recording(name, fill_times(words)))
    if not calls:
        raise InputError("holds no aligned call; is this the speech-datasets repository?", folder)
    return calls


def recognised(root: Path, call: str, recogniser: str) -> Recording:
    """The recogniser's timed words with its own marks, and the human transcript as the text."""
    reference = read_nlp(root / "earnings21" / "transcripts" / "nlp_references" / f"{call}.nlp")
    words = read_nlp(root / "earnings21" / "output" / RECOGNISERS[recogniser] / f"{call}.nlp")
    return Recording(call, fill_times(words), text=" ".join(word.text for word in reference))


def read_nlp(path: Path) -> list[Word]:
    """Only the punctuation column ends sentences, so "U.S." loses its last dot. Speaker labels are not used."""
    words: list[Word] = []
    for row in csv.DictReader(read_text(path).splitlines(), delimiter="|", quoting=csv.QUOTE_NONE):
        try:
            text = "".join(row["token"].lower().split()).rstrip(".?")
            start, end = (_time(row[column]) for column in ("ts", "endTs"))
            mark = _MARKS.get(row["punctuation"])
        except (KeyError, AttributeError, ValueError):
            raise InputError(f"not a row of an .nlp file: {list(row.values())}", path) from None
        if not _NOT_SPEECH.fullmatch(text):
            words.append(Word(text, start, end, channel="A"))
        if mark:
            end_sentence(words, mark)
    return words


def _time(field: str) -> float | None:
    # One published row has its full stop in this column.
    return float(field) if field.strip(".") else None


if __name__ == "__main__":
    run(main)
