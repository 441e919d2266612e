"""Turns the state that tune.py left into an update in the package, an encoder converted with it, and a model."""

import argparse
import hashlib
import pickle
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from tune import Tuner

from speechseg.encoder.download import download_encoder
from speechseg.files import atomic_file
from speechseg.models import load_model, save_model
from speechseg.sentence.methods.neural.network import Network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mix", "material", "head", "state", "output"):
        parser.add_argument(name, type=Path)
    job = parser.parse_args()
    model = load_model(job.head)
    tuner = Tuner(model.method)
    tuner.load(job.state)

    update = {name: values.astype(np.float16) for name, values in tuner.encoder.update().items()}
    digest = hashlib.sha256(b"".join(update[name].tobytes() for name in sorted(update))).hexdigest()[:12]
    checkpoint = replace(model.method.checkpoint, update=digest)
    with atomic_file(checkpoint.update_file) as file:
        np.savez_compressed(file, **update)
    download_encoder(checkpoint, None, print)

    words: Counter[str] = Counter()
    for language, _, passage in pickle.loads(job.material.read_bytes())[
        : tomllib.loads(job.mix.read_text())["passages"]
    ]:
        words[language] += len(passage)
    training = {**model.manifest["training"], "tuning_words_by_language": dict(words.most_common())}
    head = Network({name: values.numpy() for name, values in tuner.head.state_dict().items()})
    method = replace(model.method, head=head, checkpoint=checkpoint)
    save_model(replace(model, method=method, manifest={"training": training}), job.output)


if __name__ == "__main__":
    main()
