"""Write the word list that titles use. usage: word_statistics.py CORPORA PODCASTS OUTPUT

No tagger is needed: a word that follows "the" or "of" and ends a run of content words is acting as a noun.
"""

import gzip
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from statistics import geometric_mean

from speechseg.language import stop_words

WORDS, EVERY_NTH_PODCAST = 7000, 8
ARTICLES = {"the", "a", "an", "our", "your", "their", "my", "its", "these", "those", "some", "any"}
OPENERS = ARTICLES | {"of", "in", "for", "with", "about", "on", "from", "by", "into"}
# A noun heads about this share of its uses after an opener, and a noun or adjective modifies in about this share.
NOUN_RATE, MODIFIER_RATE = 0.55, 0.6
# Occurrences per million at which a word is wholly general, and wholly specific.
GENERAL, SPECIFIC = 1500, 5
TOKEN = re.compile(r"[a-z]+(?:['-][a-z]+)*|[.,?!:;]")


def sources(corpora: Path, podcasts: Path) -> list[Iterable[str]]:
    def text(path: Path) -> str:
        return gzip.decompress(path.read_bytes()).decode()

    def meeting_words(name: str) -> str:
        return " ".join(line.split()[4] for line in text(corpora / name / "train.ctm.gz").splitlines())

    episodes = sorted(podcasts.glob("*/*.md"))[::EVERY_NTH_PODCAST]
    return [
        [meeting_words("ami")],
        [meeting_words("icsi")],
        [text(corpora / "earnings22" / "train.txt.gz")],
        (re.sub(r"\*\*.*?\*\*|\\\[.*?\\\]", ".", path.read_text("utf8")) for path in episodes),
    ]


def main(corpora: Path, podcasts: Path, output: Path) -> None:
    stops = stop_words("en") | set(".,?!:;")
    rates, uses, heads, inner, modifiers = [], Counter(), Counter(), Counter(), Counter()
    for texts in sources(corpora, podcasts):
        counts: Counter[str] = Counter()
        for text in texts:
            tokens, opened = TOKEN.findall(text.lower().replace("’", "'")), False
            counts.update(tokens)
            for is_stop, group in groupby(tokens, lambda token: token.split("'")[0] in stops):
                run = list(group)
                if is_stop:
                    opened = run[-1] in OPENERS
                    continue
                uses.update(run)
                inner.update(run[:-1])
                if opened:
                    heads[run[-1]] += 1
                    modifiers.update(run[:-1])
        total = counts.total()
        rates.append({word: 1e6 * count / total for word, count in counts.items()})
    # The geometric mean keeps one corpus's own subject from looking general.
    rate = {word: geometric_mean(own.get(word, 0) + 0.5 for own in rates) for word, n in uses.items() if n >= 10}
    lines = ["word\trarity\thead\tmodifier"]
    for word in sorted(sorted(rate, key=lambda word: (-rate[word], word))[:WORDS]):
        rarity = math.log(GENERAL / rate[word]) / math.log(GENERAL / SPECIFIC)
        head = (heads[word] + 0.5) / (uses[word] - 0.6 * modifiers[word] + 2) / NOUN_RATE
        modifier = (modifiers[word] + 1) / (inner[word] + 3) / MODIFIER_RATE
        lines.append("\t".join([word, *(str(round(10 * min(max(v, 0), 1))) for v in (rarity, head, modifier))]))
    output.write_text("\n".join(lines) + "\n", "utf8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
