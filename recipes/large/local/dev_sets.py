"""Samples of the dev sets, small enough to encode, on which the head is calibrated."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from steps import held_out

from speechseg.sentence.method import Example

# Words from each set, shared among its documents: volunteers punctuate differently, so many beginnings beat one whole.
TALK_WORDS, ENGLISH_WORDS, CALL_WORDS, MEETING_WORDS = 4500, 14_000, 4000, 12_000


def middle(example: Example, words: int) -> Example:
    first = max(len(example.gaps) - words, 0) // 2
    gaps, at = example.gaps, slice(first, first + words)
    columns = {name: column[at] for name, column in gaps.columns.items()}
    return replace(example, gaps=replace(gaps, words=gaps.words[at], columns=columns), labels=example.labels[at])


def dev_sets(corpora: Path) -> dict[str, list[Example]]:
    sets = {
        f"talks/{folder.name}": held_out.untimed(folder / "dev.txt.gz", folder.name, TALK_WORDS)
        for folder in sorted((corpora / "talks").iterdir())
    }
    sets["ted"] = held_out.untimed(corpora / "ted" / "ref" / "dev.txt.gz", "en", ENGLISH_WORDS)
    sets["shows"] = held_out.untimed(corpora / "shows" / "en" / "dev.txt.gz", "en", ENGLISH_WORDS)
    # The recognisers heard the same recordings, so each call is taken from one of them, and each reading from two.
    for name, engines in {"earnings": held_out.RECOGNISERS, "readings": held_out.READING_RECOGNISERS}.items():
        every = 4 if name == "earnings" else 2
        heard_by = [held_out.examples(corpora, recogniser, "dev") for recogniser in engines]
        sets[name] = [middle(own, CALL_WORDS) for n, heard in enumerate(heard_by) for own in heard[n % every :: every]]
    for name in ("icsi", "ami"):
        channels = [middle(channel, 1000) for channel in held_out.examples(corpora, name, "dev")[::3]]
        sets[name] = channels[: np.searchsorted(np.cumsum([len(own.gaps) for own in channels]), MEETING_WORDS)]
    sets["librispeech"] = held_out.examples(corpora, "librispeech", "dev", with_audio=True)
    sets["rhapsodie"] = held_out.examples(corpora, "rhapsodie", "dev")
    return sets


def punctuated_sets(data: Path) -> dict[str, list[Example]]:
    """Each recogniser's words with its own marks: all the readings, and the calls that `dev_sets` takes from it."""
    sets = {name: held_out.examples(data / "corpora", name, "dev") for name in held_out.PUNCTUATING}
    for name in sets.keys() & held_out.RECOGNISERS:
        calls = sets[name][held_out.RECOGNISERS.index(name) :: 4]
        calls[::2] = [held_out.with_commas(call, data / "earnings21_output" / name) for call in calls[::2]]
        sets[name] = [middle(call, CALL_WORDS) for call in calls]
    return sets
