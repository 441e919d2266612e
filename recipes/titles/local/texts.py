"""Count English words, and pick sentences for the tagger to learn from. usage: texts.py CORPORA TEXTS OUTPUT_FOLDER"""

import gzip
import json
import math
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from chapters import SENTENCE_END, TRAINING_SETS, recordings

EVERY_NTH_PODCAST, BLOCK_WORDS = 3, 400
# Each source gives this many words at random. After those, a sentence is taken only for a word still seldom seen.
RANDOM_WORDS, EXAMPLES_OF_A_WORD, FEWEST_USES = 35_000, 2, 6
WORD = re.compile(r"[a-z][a-z0-9]*(?:['-][a-z0-9]+)*")


def sources(corpora: Path, texts: Path) -> Iterator[str]:
    def unzipped(path: Path) -> str:
        return gzip.decompress(path.read_bytes()).decode()

    english = texts / "text" / "en"
    yield (english / "news.txt").read_text("utf8") + (english / "hearings.txt").read_text("utf8")
    yield (english / "interviews.txt").read_text("utf8")
    yield (english / "games.txt").read_text("utf8")
    yield unzipped(corpora / "earnings22" / "train.txt.gz")
    rows = [row.split() for name in ("ami", "icsi") for row in unzipped(corpora / name / "train.ctm.gz").splitlines()]
    yield " ".join(row[4] for row in rows if row[4] not in ("um", "uh"))
    episodes = sorted(texts.glob("podcasts/*/*.md"))[::EVERY_NTH_PODCAST]
    yield "\n".join(re.sub(r"\*\*.*?\*\*|\\\[.*?\\\]", "", path.read_text("utf8")) for path in episodes)
    yield "\n".join(
        turn[3] for name in TRAINING_SETS for r in recordings(corpora, name, "train") for turn in r["turns"]
    )


def main(corpora: Path, texts: Path, output: Path) -> None:
    rates, uses, blocks, pools = [], Counter[str](), Counter[str](), []
    for text in sources(corpora, texts):
        text = text.replace("’", "'")
        words = WORD.findall(text.lower())
        counts = Counter(words)
        uses += counts
        rates.append({word: 1e6 * count / len(words) for word, count in counts.items()})
        for first in range(0, len(words), BLOCK_WORDS):
            blocks.update(set(words[first : first + BLOCK_WORDS]))
        pools.append([s for line in text.splitlines() for s in SENTENCE_END.split(line) if 15 < len(s) < 130])
    statistics, total = {}, uses.total() / BLOCK_WORDS
    for word, count in uses.items():
        if count >= FEWEST_USES:
            # The mean of logarithms keeps one source's own subject from looking general.
            log_rate = sum(math.log(own.get(word, 0) + 0.3) for own in rates) / len(rates)
            # Residual inverse document frequency (Church and Gale 1995): a word that names a subject comes in bursts.
            by_chance = total * -math.expm1(-count / total)
            statistics[word] = [round(log_rate, 2), round(math.log((by_chance + 3) / (blocks[word] + 2)), 3)]
    (output / "words.json").write_text(json.dumps(statistics), "utf8")
    (output / "sentences.txt").write_text("\n".join(sample(pools, set(statistics))) + "\n", "utf8")


def sample(pools: list[list[str]], wanted: set[str]) -> Iterator[str]:
    seen = Counter[str]()
    for pool in pools:
        random.Random(0).shuffle(pool)
        taken = 0
        for sentence in pool:
            if taken < RANDOM_WORDS or not wanted.isdisjoint(WORD.findall(sentence.lower())):
                words = WORD.findall(sentence.lower())
                taken += len(words)
                seen.update(words)
                wanted -= {word for word in words if seen[word] >= EXAMPLES_OF_A_WORD}
                yield " ".join(sentence.split())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
