"""Gives a trained head its second opinion for English, its calibration, its threshold and its weights for marks."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from dev_sets import dev_sets, punctuated_sets
from encode import CachedEncoder
from steps import held_out

from speechseg.language import UNDETERMINED
from speechseg.models import Model, load_model, save_model
from speechseg.sentence.calibration import threshold as thresholds
from speechseg.sentence.methods.large import Large
from speechseg.sentence.methods.large.head import text_key
from speechseg.sentence.methods.large.method import WITH_ENGLISH
from speechseg.sentence.methods.neural import Neural
from speechseg.sentence.methods.neural.calibrated import NO_TIMES
from speechseg.sentence.methods.neural.train.finishing import calibrated

CANDIDATES, SMOOTHING_STEPS = np.arange(10, 81) / 100, 7
CREDIT = {
    "encoder": "XLM-RoBERTa base, Conneau et al. 2020, MIT",
    "conferences": "Bitcoin Transcripts, MIT",
    "news": "NTREX-128, Federmann et al. 2022, CC BY-SA 4.0",
    "sentences": "Mozilla Common Voice contributors, CC0",
    "hearings": "UK Covid-19 Inquiry and Post Office Horizon IT Inquiry, ed. Matthew Somerville, OGL v3",
    "games": "CRD3, Rameshkumar and Bailey 2020; Critical Role's volunteer captioners, CC BY-SA 4.0",
    "interviews and Chinese meetings": "Audrey Tang's public transcripts, CC0",
    "debates": "FREDSum, Rennard et al. 2023, CC BY-SA 4.0",
    "parliament": "ParlaMint-ES, CC BY 4.0",
    "Japanese meetings": "Rikters et al. 2020, CC BY 4.0",
    "chats": "BConTrasT, Unbabel, CC BY-SA 4.0",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("head", "data", "cache", "output"):
        parser.add_argument(name, type=Path)
    job = parser.parse_args()
    trained, bundled = load_model(job.head), load_model("bundled")
    head, english = trained.method, bundled.method
    if not (isinstance(head, Large) and isinstance(english, Neural)):
        parser.error(f"{job.head} is not a large model")

    sets, encoder = dev_sets(job.data / "corpora"), CachedEncoder(job.cache, head.checkpoint)
    dev = [example for examples in sets.values() for example in examples]
    encodings = {text_key(own.gaps): encoder.encode_words(own.gaps.words, own.gaps.language) for own in dev}
    # The head has seen the only training speech that has audio, so the correction is the one fitted beside `english`.
    method = replace(head, english=english, audio_correction=english.audio_correction, encodings=encodings)
    # French is the only other language with timed dev data, so English read by the head alone stands in as well.
    stand_ins = sets["earnings"][::2] + sets["librispeech"]
    method = calibrated(
        method, dev + [replace(own, gaps=replace(own.gaps, language=UNDETERMINED)) for own in stand_ins]
    )
    # The second opinion deserves less weight on speech that it never trained on, and untimed text is mostly such.
    unfamiliar, kind = sets["ted"] + sets["shows"] + sets["readings"], WITH_ENGLISH + NO_TIMES
    method = replace(method, calibration={**method.calibration, kind: calibrated(method, unfamiliar).calibration[kind]})

    answers = {name: thresholds.held_out(method, examples) for name, examples in sets.items()}
    curves = {name: [thresholds.f1_at(*answer, at) for at in CANDIDATES] for name, answer in answers.items()}
    # The languages together count as much as the other sets together.
    halves = [[own for name, own in curves.items() if name.startswith("talks") == talks] for talks in (True, False)]
    curve = np.convolve(np.mean(halves[0], axis=0) + np.mean(halves[1], axis=0), np.ones(SMOOTHING_STEPS), "same")
    threshold = float(CANDIDATES[curve.argmax()])
    score = {name: round(own[curve.argmax()], 1) for name, own in curves.items()}
    manifest = {**trained.manifest, "features": sorted(method.columns), "dev": {"f1": score}}
    manifest |= {"licence": "CC-BY-SA-4.0", "credit": bundled.manifest["credit"] | CREDIT}
    model = Model(method, threshold, manifest=manifest)

    groups = punctuated_sets(job.data)
    for own in (example for examples in groups.values() for example in examples):
        encodings[text_key(own.gaps)] = encoder.encode_words(own.gaps.words, own.gaps.language)
    save_model(replace(model, mark_weights=held_out.mark_weights(model, groups)), job.output)
    print(f"threshold {threshold}, calibration {method.calibration}, dev F1 {score}")


if __name__ == "__main__":
    main()
