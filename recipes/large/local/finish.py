"""Gives a trained model its second opinion for English, its calibration, its threshold and its weights for marks."""

import argparse
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from dev_sets import dev_sets, punctuated_sets
from encode import cache_encoders
from steps import held_out

from speechseg.language import UNDETERMINED
from speechseg.models import Model, load_model, save_model
from speechseg.sentence.calibration.logistic import fit_logistic, logit
from speechseg.sentence.calibration.threshold import end_probability
from speechseg.sentence.method import NONE, Example
from speechseg.sentence.methods.large import Large
from speechseg.sentence.methods.large.method import REREAD, WITH_ENGLISH
from speechseg.sentence.methods.neural import Neural
from speechseg.sentence.methods.neural.calibrated import NO_TIMES
from speechseg.sentence.methods.neural.train.finishing import calibrated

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


def with_scaled_audio(method: Large, heard: list[Example]) -> Large:
    """The correction was fitted to a weaker network's errors, so its weight beside this one is fitted again."""
    correction, deaf = method.audio_correction, replace(method.audio_correction, terms={})
    without = replace(method, audio_correction=deaf)
    rows = [np.c_[logit(end_probability(without.posteriors(own.gaps))), correction.log_odds(own.gaps)] for own in heard]
    words, audio, _ = fit_logistic(np.concatenate(rows), np.concatenate([own.labels != NONE for own in heard]))
    terms = {name: (*scale, float(weight * audio / words)) for name, (*scale, weight) in correction.terms.items()}
    return replace(method, audio_correction=replace(correction, terms=terms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("head", "data", "cache", "output"):
        parser.add_argument(name, type=Path)
    job = parser.parse_args()
    trained, bundled = load_model(job.head), load_model("bundled")
    head, english = trained.method, bundled.method
    if not (isinstance(head, Large) and isinstance(english, Neural)):
        parser.error(f"{job.head} is not a large model")

    cache_encoders(job.cache)
    sets = dev_sets(job.data / "corpora")
    # The head has seen the only training speech that has audio, so the correction is the one fitted beside `english`.
    method = replace(head, english=english, audio_correction=english.audio_correction)
    # French is the only other language with timed dev data, so English taken for another language stands in as well.
    stand_ins = [
        replace(own, gaps=replace(own.gaps, language=UNDETERMINED))
        for own in sets["earnings"][::2] + sets["librispeech"]
    ]
    talks = {name: examples for name, examples in sets.items() if name.startswith("talks")}
    others = {name: examples for name, examples in sets.items() if name not in talks}
    dev = list(chain(*sets.values()))
    foreign = [own for own in dev if own.gaps.language != "en"] + stand_ins
    method = calibrated(replace(calibrated(method.fast, foreign), rereader=method.rereader), dev + stand_ins)
    # Untimed text is mostly unlike the training data, so its lines are fitted on such text alone.
    unfamiliar = calibrated(method, [*chain(*talks.values()), *sets["ted"], *sets["shows"], *sets["readings"]])
    untimed = {opinion + NO_TIMES: unfamiliar.calibration[opinion + NO_TIMES] for opinion in (WITH_ENGLISH, REREAD)}
    method = replace(method, calibration={**method.calibration, **untimed})
    method = with_scaled_audio(method, sets["librispeech"])

    threshold, score = held_out.shared_threshold(method, talks, others)
    manifest = {**trained.manifest, "features": sorted(method.columns), "dev": {"f1": score}}
    manifest |= {"licence": "CC-BY-SA-4.0", "credit": bundled.manifest["credit"] | CREDIT}
    model = Model(method, threshold, manifest=manifest)
    save_model(replace(model, mark_weights=held_out.mark_weights(model, punctuated_sets(job.data))), job.output)
    print(f"threshold {threshold}, calibration {method.calibration}, dev F1 {score}")


if __name__ == "__main__":
    main()
