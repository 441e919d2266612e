"""Trains the network on the mix of corpora and saves it, not yet calibrated."""

import argparse
import sys
import tomllib
from collections import Counter
from pathlib import Path

from steps.passages import earnings, marked_ctm, podcasts

from speechseg.models import Model, save_model
from speechseg.sentence.methods.neural import Neural
from speechseg.sentence.methods.neural.train.fitting import MOST_PAIRS, MOST_WORDS, unusual_spellings
from speechseg.sentence.methods.neural.train.loop import Curriculum, TrainingSource, learn
from speechseg.sentence.methods.neural.train.passage import Passage, one_microphone
from speechseg.sentence.methods.neural.train.voices import usual_stretches, voices_of
from speechseg.sentence.methods.neural.vocabulary import Vocabulary


def read_corpus(name: str, data: Path, capitalised: Counter[str]) -> dict[str, list[Passage]]:
    """The corpus's passages, by their source's name in the mix."""
    if name == "podcasts":
        return {name: list(podcasts(data / "podcasts", capitalised))}
    if name == "earnings":
        timed, untimed = earnings(data / "earnings22", capitalised)
        return {"earnings_timed": timed, "earnings_untimed": untimed}
    recordings = marked_ctm(data / "corpora" / name / "train.ctm.gz")
    passages = {name: [channel for channels in recordings for channel in channels]}
    if name in ("icsi", "ami"):
        passages[f"{name}_one_microphone"] = [one_microphone(channels) for channels in recordings]
    return passages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mix", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--words", type=int, help="train on this many words instead")
    parser.add_argument("--without", nargs="*", default=[], help="corpora to leave out, vocabulary and voices included")
    job = parser.parse_args()
    mix = tomllib.loads(job.mix.read_text("utf8"))
    used = {name: source for name, source in mix["sources"].items() if source["corpus"] not in job.without}

    capitalised: Counter[str] = Counter()
    passages: dict[str, list[Passage]] = {}
    for corpus in sorted({source.pop("corpus") for source in used.values()}):
        passages |= read_corpus(corpus, job.data, capitalised)
    english = [name for name in used if name != "rhapsodie" and not name.endswith("one_microphone")]
    texts = [
        (passage.tokens.tolist(), 1 if name == "podcasts" else mix["spoken_weight"])
        for name in english
        for passage in passages[name]
    ]
    vocabulary = Vocabulary.count(texts, MOST_WORDS, MOST_PAIRS)
    lenders = [name for name in mix["voices"] if name in used]
    usual = usual_stretches([passage for name in lenders for passage in passages[name]], vocabulary)
    voices = [(mix["voices"][name], voices_of(passages[name], vocabulary, usual)) for name in lenders]
    curriculum = Curriculum([TrainingSource(passages[name], **used[name]) for name in used], vocabulary, usual, voices)

    words = job.words or mix["words"]
    network = learn(curriculum, words, mix["seed"], lambda message: print(message, file=sys.stderr, flush=True))
    method = Neural(network, vocabulary, usual, knows_commas=True, spellings=unusual_spellings(capitalised, least=5))
    seen = {name: sum(map(len, passages[name])) for name in used}
    training = {"words_by_source": seen, "words_seen": words, "seed": mix["seed"]}
    save_model(Model(method, manifest={"training": training}), job.output)


if __name__ == "__main__":
    main()
