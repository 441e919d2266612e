"""Train the probe of the large model's encoder on topics' first words. usage: train_openings.py PREPARED OUTPUT"""

import random
import sys
from pathlib import Path

import numpy as np
from prepare import load
from sklearn.linear_model import LogisticRegression

from speechseg.encoder import XLM_ROBERTA, load_encoder
from speechseg.topic.prior.openings import opening_states, opening_words

# So many openings of topics from each set, each with another sentence's from the same recording.
PAIRS = {"conferences": 1000, "devtools": 300, "newsletters": 100, "icsi-channels": 100}
# Chosen by cross-validation on these pairs.
L2_WEIGHT = 1000


def main(prepared: Path, output: Path) -> None:
    chance, labelled = random.Random(0), []
    for name, count in PAIRS.items():
        starts = [(example, start) for _, example in load(prepared, f"{name}.train") for start in example.boundaries]
        for example, start in chance.sample(starts, min(count, len(starts))):
            other = chance.randrange(len(example.discourse))
            labelled += [(opening_words(example.discourse, at), at in example.boundaries) for at in (start, other)]
    chance.shuffle(labelled)
    states = opening_states([words for words, _ in labelled], load_encoder(XLM_ROBERTA, "cpu"), "en")
    spread = states.std(axis=0)
    probe = LogisticRegression(C=1 / L2_WEIGHT, max_iter=200)
    probe.fit((states - states.mean(axis=0)) / spread, [label for _, label in labelled])
    np.save(output, (probe.coef_[0] / spread).astype(np.float32))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
