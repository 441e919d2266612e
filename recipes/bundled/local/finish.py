"""Gives a trained network its audio correction, its calibration and its threshold."""

import argparse
from pathlib import Path

import sets

from speechseg.models import Model, load_model, save_model
from speechseg.prosody.table import column_names
from speechseg.sentence.neural import Neural
from speechseg.sentence.neural.fitting import calibrated, listening
from speechseg.sentence.threshold import best_threshold, f1_at, held_out

CREDIT = {
    "podcasts": "Changelog Media and contributors, CC BY-SA 4.0",
    "earnings22": "Del Rio et al. 2022, Rev.com, CC BY-SA 4.0",
    "icsi": "Janin et al. 2003; dialogue acts by Shriberg et al. 2004, CC BY 4.0",
    "ami": "Carletta et al. 2005, CC BY 4.0",
    "librispeech": "Panayotov et al. 2015 and the LibriVox readers, CC BY 4.0",
    "rhapsodie": "Lacheret, Kahane, Gerdes et al., CC BY-SA 4.0",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--without", nargs="*", default=[], help="corpora whose dev sets must not be used either")
    job = parser.parse_args()
    trained = load_model(job.network)
    method = trained.method
    if not isinstance(method, Neural):
        parser.error(f"{job.network} is not a neural model")

    dev = [
        example
        for name in ("icsi", "ami", "librispeech", "rhapsodie")
        if name not in job.without
        for example in sets.examples(job.corpora, name, "dev")
    ]
    if "earnings" not in job.without:
        # The four recognisers heard the same calls, so half of each is plenty.
        for number, name in enumerate(sets.RECOGNISERS):
            dev += sets.examples(job.corpora, name, "dev")[number % 2 :: 2]
    if not job.without:
        heard = sets.examples(job.corpora, "librispeech", "train", with_audio=True)
        method = listening(method, heard, frozenset(column_names()))
    method = calibrated(method, dev)

    probabilities, ends = held_out(method, dev)
    threshold = best_threshold(probabilities, ends)
    score = {"f1": round(f1_at(probabilities, ends, threshold), 1), "gaps": len(ends)}
    manifest = {**trained.manifest, "features": sorted(method.columns), "dev": score}
    manifest |= {"licence": "CC-BY-SA-4.0", "credit": CREDIT}
    save_model(Model(method, threshold, "en", manifest=manifest), job.output)
    print(f"threshold {threshold}, dev F1 {score['f1']}")


if __name__ == "__main__":
    main()
