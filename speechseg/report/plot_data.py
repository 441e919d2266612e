"""The numbers that the page's script plots, packed so that hours of speech stay small."""

import base64
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from speechseg.display import forms_of, plain, title_of
from speechseg.report.comparison import Comparison
from speechseg.transcript import Contour, Evidence, Segmentation

SECONDS_PER_UNTIMED_WORD = 0.4
"""Untimed words are spread evenly, so that the same plots serve."""
MOST_FRAMES = 1_500_000
FINEST_STEP = 0.02
LOWEST_PITCH, STEPS_PER_OCTAVE = 40.0, 48
LOWEST_LEVEL, STEPS_PER_DECIBEL = -110.0, 2


def plot_data(segmentation: Segmentation, comparison: Comparison) -> dict[str, Any]:
    """JSON values. Each channel has its words as columns; a sentence is a range of one channel's words."""
    evidence = segmentation.evidence or Evidence()
    timed = is_timed(segmentation)
    channels: dict[str | None, dict[str, Any]] = {}
    speakers: dict[str | None, int] = {}
    sentences = []
    count = 0
    for index, sentence in enumerate(segmentation.sentences):
        if sentence.channel not in channels:
            channels[sentence.channel] = {"number": len(channels), "name": plain(sentence.channel or "")}
            channels[sentence.channel] |= {name: [] for name in ("text", "start", "end", "probability", "missed")}
        channel, size = channels[sentence.channel], len(sentence.words)
        first = len(channel["text"])
        channel["text"] += map(plain, forms_of(sentence))
        if timed:
            start, end = sentence.start, sentence.end
            channel["start"] += [_rounded(word.start) for word in sentence.words]
            channel["end"] += [_rounded(word.end) for word in sentence.words]
        else:
            times = [round((count + word) * SECONDS_PER_UNTIMED_WORD, 2) for word in range(max(size, 1) + 1)]
            start, end, count = times[0], times[-1], count + len(times) - 1
            channel["start"] += times[:size]
            channel["end"] += times[1 : size + 1]
        known = [sum(pair) for pair in sentence.posteriors] or [*[None] * (size - 1), sentence.confidence][:size]
        channel["probability"] += map(_rounded, known)
        channel["missed"] += sorted(first + word for word in comparison.missed_ends.get(index, ()))
        cut = "length" if not sentence.complete else "false" if index in comparison.false_ends else "end"
        speaker = speakers.setdefault(sentence.speaker, len(speakers))
        sentences.append([_rounded(start), _rounded(end), channel["number"], first, first + size, cut, speaker])
    for contour in evidence.contours:
        if contour.channel in channels:
            channels[contour.channel]["contour"] = _packed(contour, evidence.contours)
    return {
        "timed": timed,
        "channels": list(channels.values()),
        "sentences": sentences,
        "topics": [[topic.first_sentence, title_of(topic, n)] for n, topic in enumerate(segmentation.topics, 1)],
        "trueTopics": [[index, index in comparison.missed_topics] for index in comparison.true_topics],
        "falseTopics": sorted(comparison.false_topics),
        "cohesion": [_rounded(value, 3) for value in evidence.cohesion],
        "scales": {"pitch": [LOWEST_PITCH, STEPS_PER_OCTAVE], "level": [LOWEST_LEVEL, STEPS_PER_DECIBEL]},
    }


def is_timed(segmentation: Segmentation) -> bool:
    return bool(segmentation.sentences) and all(sentence.start is not None for sentence in segmentation.sentences)


def _rounded(value: float | None, digits: int = 2) -> float | None:
    return None if value is None or not math.isfinite(value) else round(float(value), digits)


def _packed(contour: Contour, all_contours: Sequence[Contour]) -> dict[str, Any]:
    """A byte a frame, in log units, where 0 means unknown."""
    frames = sum(len(other.pitch) for other in all_contours)
    stride = max(round(FINEST_STEP / contour.step), math.ceil(frames / MOST_FRAMES), 1)
    pitch, level = (np.asarray(values)[::stride] for values in (contour.pitch, contour.level))
    with np.errstate(divide="ignore", invalid="ignore"):
        steps = {
            "pitch": np.log2(pitch / LOWEST_PITCH) * STEPS_PER_OCTAVE,
            "level": (level - LOWEST_LEVEL) * STEPS_PER_DECIBEL,
        }
    packed = {name: np.nan_to_num(values.round().clip(1, 255)).astype(np.uint8) for name, values in steps.items()}
    return {"step": contour.step * stride} | {name: base64.b64encode(v.data).decode() for name, v in packed.items()}
