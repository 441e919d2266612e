"""Learn the logistic weights from the training topics of AMI and ICSI. usage: train.py BALANCE PREPARED OUTPUT"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from assemble import read_balances
from meetings import SETUPS
from prepare import load

from speechseg.topic.cues.collect import CONDITIONS
from speechseg.topic.prior.fitting import common_words, fit_prior
from speechseg.topic.prior.training import CUE_WORD_SHARE, blank_prior, with_vocabulary

# AMI has three times the meetings, and nearly all follow one script.
CORPUS_WEIGHTS = {"ami": 1.0, "icsi": 1.5}
# The three set-ups of a meeting are not three meetings.
SETUP_WEIGHTS = {"channels": 0.6, "diarised": 0.3, "unlabelled": 0.3}
MEETING_WORD_SHARE = 0.3


def main(balance: Path, prepared: Path, output: Path) -> None:
    examples, common, occasional = [], [], set()
    for corpus, weight in CORPUS_WEIGHTS.items():
        for setup in SETUPS:
            own = load(prepared, f"{corpus}-{setup}.train")
            found = [replace(example, weight=weight * SETUP_WEIGHTS[setup]) for _, example in own]
            examples += found
        discourses = [example.discourse for example in found]
        common.append(set(common_words(discourses, CUE_WORD_SHARE, 5000)))
        occasional.update(common_words(discourses, MEETING_WORD_SHARE, 5000))
    balances = read_balances(balance)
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
