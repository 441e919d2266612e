"""The chaptered corpora."""

import json
import lzma
import re
from pathlib import Path
from typing import Any

TRAINING_SETS = ("conferences", "devtools", "newsletters")
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")


def recordings(corpora: Path, name: str, split: str) -> list[dict[str, Any]]:
    with lzma.open(corpora / "chapters" / name / f"{split}.jsonl.xz", "rt", encoding="utf8") as lines:
        return [json.loads(line) for line in lines]


def chaptered_sentences(recording: dict[str, Any]) -> tuple[list[str], list[int], list[str]]:
    """The sentences, cut at their marks, at changes of speaker and at chapters; each chapter's first, and its title."""
    titles = {0: ""} | dict(recording["chapters"])
    sentences: list[list[str]] = []
    firsts, kept, count, ended, previous = [], [], 0, True, None
    for _, _, speaker, text in recording["turns"]:
        ended, previous = ended or speaker != previous, speaker
        for word in text.split():
            if count in titles:
                firsts.append(len(sentences))
                kept.append(titles[count])
            if ended or count in titles:
                sentences.append([])
            sentences[-1].append(word)
            count, ended = count + 1, word.rstrip('"”').endswith((".", "?", "!"))
    return [" ".join(words) for words in sentences], firsts, kept
