"""Print the tables of docs/topics.md, on the test sets. usage: evaluate.py default|methods CORPORA"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean

import numpy as np
from meetings import SETUPS, meetings

from speechseg.evaluation.windows import score_windows
from speechseg.formats.read import ReadOptions, read_transcripts
from speechseg.topic import METHODS, TopicDocument, TopicOptions, TopicResult, segment_topics

SEEDS = range(5)
WRITTEN = ("clinical", "lectures", "choi")
LEFT_OUT = {
    "pause": ("pause",),
    "rate": ("rate",),
    "overlap and position": ("overlap", "position"),
    "speakers": ("speakers",),
    "cue words": ("words",),
    "local cohesion": ("cohesion",),
    "all times and speakers": ("pause", "rate", "overlap", "position", "speakers"),
}
NEAR_WORDS = 75


@dataclass
class Case:
    """A document, with its reference boundaries and its sentences' starts in the unit that is scored."""

    document: TopicDocument
    reference: set[int]
    starts: Sequence[int]
    length: int

    @classmethod
    def of(cls, document: TopicDocument, in_words: bool) -> "Case":
        sentences = document.sentences
        if sentences[0].start is None:
            reference, starts, length = (
                [t.first_sentence for t in document.topics],
                range(len(sentences)),
                len(sentences),
            )
        else:
            units = [word for sentence in sentences for word in sentence.words] if in_words else sentences
            times = np.sort([unit.start for unit in units])
            reference = np.searchsorted(times, [topic.start - 0.001 for topic in document.topics]).tolist()
            starts, length = np.searchsorted(times, [s.start - 0.001 for s in sentences]).tolist(), len(times)
        boundaries = set(reference[1:]) - {0, length}
        return cls(replace(document, count=len(boundaries) + 1), boundaries, starts, length)

    def found(self, result: TopicResult) -> list[int]:
        return [self.starts[topic.first_sentence] for topic in result.topics[1:]]


def written(corpora: Path, name: str) -> list[Case]:
    transcripts = read_transcripts(corpora / name / "test", ReadOptions(encoding="latin-1"))
    return [Case.of(TopicDocument(t.recording, t.sentences, topics=t.topics), in_words=False) for t in transcripts]


def spoken(corpora: Path, name: str, setup: str) -> list[Case]:
    return [Case.of(document, in_words=setup != "reference") for document in meetings(corpora, name, "test", setup)]


def run(cases: list[Case], counted: bool = True, **options: object) -> list[list[int]]:
    documents = [case.document if counted else replace(case.document, count=None) for case in cases]
    return list(map(Case.found, cases, segment_topics(documents, TopicOptions(**options))))


def errors(cases: list[Case], *runs: list[list[int]]) -> str:
    scores = [score_windows(c.reference, f, c.length) for found in runs for c, f in zip(cases, found, strict=True)]
    return f"{mean(s.pk for s in scores):.3f} / {mean(s.windowdiff for s in scores):.3f}".replace("0.", ".")


def no_boundary(cases: list[Case]) -> str:
    return errors(cases, [[] for _ in cases])


def even(cases: list[Case]) -> str:
    counts = [len(case.reference) + 1 for case in cases]
    return errors(cases, [[c.length * k // n for k in range(1, n)] for c, n in zip(cases, counts, strict=True)])


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def default_tables(corpora: Path) -> None:
    sets = {"ICSI-25": spoken(corpora, "icsi25", "channels")}
    sets |= {f"AMI, {setup}": spoken(corpora, "ami", setup) for setup in SETUPS}
    sets |= {name: written(corpora, name) for name in WRITTEN}
    table("Set", "No boundary", "Even spacing", "Count given", "Count chosen", "Found / true")
    for name, cases in sets.items():
        chosen = run(cases, counted=False)
        ratio = sum(len(found) + 1 for found in chosen) / sum(len(case.reference) + 1 for case in cases)
        row(name, no_boundary(cases), even(cases), errors(cases, run(cases)), errors(cases, chosen), f"{ratio:.2f}")
    both = [sets["ICSI-25"], sets["AMI, channels"]]
    table("Left out", "ICSI-25", "AMI")
    for name, groups in LEFT_OUT.items():
        row(name, *(errors(cases, run(cases, without=groups)) for cases in both))
    row("all learnt weights (`--unsupervised`)", *(errors(cases, run(cases, unsupervised=True)) for cases in both))
    calibration(both[0] + both[1])


def calibration(cases: list[Case]) -> None:
    judged = [
        (topic.confidence, any(abs(found - true) <= NEAR_WORDS for true in case.reference))
        for case, result in zip(cases, segment_topics([case.document for case in cases]), strict=True)
        for topic, found in zip(result.topics[1:], case.found(result), strict=True)
    ]
    table("Confidence", "Boundaries", f"Within {NEAR_WORDS} words of a true one")
    for low, high in ((0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1)):
        hits = [hit for confidence, hit in judged if low <= min(confidence, 0.999) < high]
        row(f"{low} to {high}", len(hits), f"{mean(hits):.0%}" if hits else "")


def method_tables(corpora: Path) -> None:
    sets = [written(corpora, "clinical"), spoken(corpora, "icsi25", "reference")]

    def method_row(name: str, measure: Callable[[list[Case]], str]) -> None:
        row(name, *map(measure, sets))

    def measured(method: str, **options: object) -> Callable[[list[Case]], str]:
        seeds = SEEDS if method.startswith("bayes-cue") else [0]
        return lambda cases: errors(cases, *(run(cases, method=method, seed=seed, **options) for seed in seeds))

    table("Method", "Textbook", "ICSI-25")
    method_row("no boundary", no_boundary)
    method_row("even spacing", even)
    method_row("`texttiling --tiling vocabulary`", measured("texttiling", tiling="vocabulary"))
    method_row("`texttiling --lsa 20`", measured("texttiling", lsa=20))
    method_row("`ui --theta0 0`", measured("ui", theta0=0))
    for method in sorted(METHODS, key=lambda name: name.startswith("bayes-cue")):
        method_row(f"`{method}`", measured(method))


if __name__ == "__main__":
    {"default": default_tables, "methods": method_tables}[sys.argv[1]](Path(sys.argv[2]))
