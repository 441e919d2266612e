"""Learn the boundary prior from the training topics of AMI and ICSI. usage: train.py BALANCE CORPORA OUTPUT"""

import json
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

from meetings import SETUPS, meetings

from speechseg.formats.read import read_topic_table
from speechseg.topic.cues.collect import CONDITIONS
from speechseg.topic.prior.fitting import common_words, fit_prior
from speechseg.topic.prior.model import Balance
from speechseg.topic.prior.training import CUE_WORD_SHARE, blank_prior, labelled_examples, with_vocabulary

# AMI has three times the meetings, and nearly all follow one script.
CORPUS_WEIGHTS = {"ami": 1.0, "icsi": 1.5}
# The three set-ups of a meeting are not three meetings.
SETUP_WEIGHTS = {"channels": 0.6, "diarised": 0.3, "unlabelled": 0.3}
MEETING_WORD_SHARE = 0.3


def main(balance: Path, corpora: Path, output: Path) -> None:
    held_out = read_topic_table(corpora / "icsi25" / "test.topics.tsv")
    examples, common, occasional = [], [], set()
    for corpus, weight in CORPUS_WEIGHTS.items():
        for setup in SETUPS:
            documents = [d for d in meetings(corpora, corpus, "train", setup) if d.recording not in held_out]
            found = [replace(e, weight=weight * SETUP_WEIGHTS[setup]) for e in labelled_examples(documents)]
            examples += found
        discourses = [example.discourse for example in found]
        common.append(set(common_words(discourses, CUE_WORD_SHARE, 5000)))
        occasional.update(common_words(discourses, MEETING_WORD_SHARE, 5000))
    balances = {name: Balance(**values) for name, values in tomllib.loads(balance.read_text("utf8")).items()}
    # A cue word for any recording must be common in both corpora, so that neither's subject matter becomes a cue.
    # With a microphone each the recording is a meeting, so words such as "agenda" and "presentation" count too.
    general = fit_prior(examples, blank_prior(sorted(set.intersection(*common)), balances), only=CONDITIONS[:-1])
    widened = with_vocabulary(general, "en", sorted(occasional))
    miked = [
        replace(e, weight=e.weight / SETUP_WEIGHTS["channels"]) for e in examples if e.cues.condition == "channels"
    ]
    prior = replace(fit_prior(miked, widened, only=["channels"]), edges=widened.edges)
    output.write_text(json.dumps(prior.to_json(), separators=(",", ":")) + "\n", "utf8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
