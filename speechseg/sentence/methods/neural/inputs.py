"""The network's real-valued inputs: timing and turn columns, scaled to about -1..1, with flags for unknown."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.prosody.table import TIMING_COLUMNS, Column
from speechseg.prosody.tempo import nominal_length
from speechseg.prosody.timeline import shifted

INPUT_COLUMNS = frozenset(name for names in TIMING_COLUMNS.values() for name in names)
# Stored weights depend on this order and on each formula.
INPUT_NAMES = (
    *("timed", "pause", "any_pause", "short_pause", "pause_before", "pause_after"),
    *("pause_and_excess", "pause_and_both_excesses", "pause_rank", "pause_surprisal"),
    *("has_duration", "duration", "stretch", "next_stretch", "rate_before", "rate_after"),
    *("local_short_pauses", "local_medium_pauses", "local_long_pauses", "local_stretched_words", "local_mean_pause"),
    *("has_speakers", "speaker_change", "run_before", "run_after"),
    *("has_channels", "overlap", "others_in_gap", "others_before", "others_after"),
    *("nominal_length", "local_frequency", "pause_rate_after_word", "pause_rate_before_next"),
)
INPUT_COUNT = len(INPUT_NAMES)
# The share of nearby gaps that are longer than each of these tells how this speaker, and this recogniser, pause.
STYLE_PAUSES = {"short": 0.02, "medium": 0.25, "long": 0.6}
STYLE_WORDS = 300


def _local_mean(values: NDArray[np.floating | np.bool_], reach: int) -> NDArray[np.floating]:
    totals = np.append(0, np.cumsum(values, dtype=np.float64))
    at = np.arange(len(values))
    first, stop = (at - reach).clip(min=0), (at + reach + 1).clip(max=len(values))
    return (totals[stop] - totals[first]) / (stop - first)


def _pause_rate(paused: NDArray[np.bool_], types: NDArray[np.int64]) -> NDArray[np.floating]:
    """How much more often than usual the speaker pauses at this word's other occurrences.

    In a language that the network cannot read, this finds the words that open and close sentences.
    """
    surplus = paused - paused.sum() / max(len(paused), 1)
    return 4 * (np.bincount(types, surplus)[types] - surplus) / (np.bincount(types)[types] + 2)


def _local_frequency(types: NDArray[np.int64]) -> NDArray[np.floating]:
    """How often each word recurs nearby. In any language the words that recur most are function words."""
    keys = types * (len(types) + 2 * STYLE_WORDS + 1) + np.arange(len(types))
    ordered = np.sort(keys)
    count = np.searchsorted(ordered, keys + STYLE_WORDS, "right") - np.searchsorted(ordered, keys - STYLE_WORDS)
    return np.log(count / min(max(len(types), 100), 2 * STYLE_WORDS) * 200) / 2


def network_inputs(
    tokens: Sequence[str], columns: Mapping[str, Column], usual_stretch: NDArray[np.floating]
) -> NDArray[np.float32]:
    """Shape (gaps, INPUT_COUNT). `usual_stretch` is how much longer than its spelling suggests each word usually is."""
    unknown = np.full(len(tokens), np.nan, np.float32)

    def column(name: str) -> Column:
        return columns.get(name, unknown)

    def seconds(values: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.log1p(np.minimum(values, 20) / 0.15) / 1.5

    pause, duration, change = column("pause"), column("word_duration"), column("speaker_change")
    stretch = column("word_stretch") - usual_stretch
    # Wherever a recogniser put the silence, it shows as time beyond what the two words usually take.
    excess = duration * (1 - np.exp(-stretch))
    whole_pause = seconds(np.maximum(pause + excess, 0))
    paused = pause + np.fmax(excess - 0.15, 0) > 0.15
    numbers: dict[str, int] = {}
    types = np.array([numbers.setdefault(token, len(numbers)) for token in tokens], np.int64)
    timed = ~np.isnan(pause)
    timed_share = np.maximum(_local_mean(timed, STYLE_WORDS), 1e-6)
    values = {
        "timed": timed,
        "pause": seconds(pause),
        "any_pause": pause > 0.02,
        "short_pause": np.minimum(pause, 1) * 2,
        "pause_before": seconds(column("pause_before")),
        "pause_after": seconds(column("pause_after")),
        "pause_and_excess": whole_pause,
        "pause_and_both_excesses": seconds(np.maximum(pause + excess + shifted(excess, 1), 0)),
        "pause_rank": column("pause_rank") - 0.5,
        "pause_surprisal": -np.log(1.005 - column("pause_rank")) / 2,
        "has_duration": ~np.isnan(duration),
        "duration": seconds(duration) - 0.7,
        "stretch": stretch.clip(-2, 3),
        "next_stretch": shifted(stretch, 1).clip(-2, 3),
        "rate_before": column("rate_before").clip(-1.5, 1.5),
        "rate_after": column("rate_after").clip(-1.5, 1.5),
        **{
            f"local_{size}_pauses": np.sqrt(_local_mean(pause > least, STYLE_WORDS) / timed_share) * 3 - timed
            for size, least in STYLE_PAUSES.items()
        },
        "local_stretched_words": np.sqrt(_local_mean(excess > 0.3, STYLE_WORDS)) * 3,
        "local_mean_pause": _local_mean(np.nan_to_num(whole_pause), STYLE_WORDS) * 3,
        "has_speakers": ~np.isnan(change),
        "speaker_change": change * 2,
        "run_before": change * np.log(column("run_before")) / 2,
        "run_after": change * np.log(column("run_after")) / 2,
        "has_channels": ~np.isnan(column("overlap")),
        "overlap": column("overlap"),
        "others_in_gap": seconds(column("others_in_gap")),
        "others_before": column("others_before"),
        "others_after": column("others_after"),
        "nominal_length": np.log(np.fromiter(map(nominal_length, tokens), np.float64, len(tokens)) / 0.27),
        "local_frequency": _local_frequency(types),
        "pause_rate_after_word": _pause_rate(paused, types),
        "pause_rate_before_next": _pause_rate(paused, np.roll(types, -1)),
    }
    stacked = np.array([values[name] for name in INPUT_NAMES], np.float32)
    return np.nan_to_num(stacked.T, copy=False, posinf=0, neginf=0)
