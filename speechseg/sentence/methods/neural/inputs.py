"""The network's real-valued inputs: timing and turn columns, scaled to about -1..1, with flags for unknown."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from speechseg.prosody.table import TIMING_COLUMNS, Column
from speechseg.prosody.tempo import nominal_length
from speechseg.prosody.timeline import shifted

INPUT_COLUMNS = frozenset(name for names in TIMING_COLUMNS.values() for name in names)
INPUT_COUNT = 34
# The share of nearby gaps that are longer than each of these tells how this speaker, and this recogniser, pause.
STYLE_PAUSES = (0.02, 0.25, 0.6)
STYLE_WORDS = 300


def _local_mean(values: NDArray[np.floating | np.bool_], reach: int) -> NDArray[np.floating]:
    totals = np.append(0, np.cumsum(values, dtype=np.float64))
    at = np.arange(len(values))
    first, stop = (at - reach).clip(min=0), (at + reach + 1).clip(max=len(values))
    return (totals[stop] - totals[first]) / (stop - first)


def _habit(paused: NDArray[np.bool_], kinds: NDArray[np.int64]) -> NDArray[np.floating]:
    """How much more often than usual the speaker pauses at this word's other occurrences.

    In a language that the network cannot read, this finds the words that open and close sentences.
    """
    surplus = paused - paused.sum() / max(len(paused), 1)
    return 4 * (np.bincount(kinds, surplus)[kinds] - surplus) / (np.bincount(kinds)[kinds] + 2)


def _recurrence(kinds: NDArray[np.int64]) -> NDArray[np.floating]:
    """How often each word recurs nearby. In any language the words that recur most are function words."""
    keys = kinds * (len(kinds) + 2 * STYLE_WORDS + 1) + np.arange(len(kinds))
    ordered = np.sort(keys)
    count = np.searchsorted(ordered, keys + STYLE_WORDS, "right") - np.searchsorted(ordered, keys - STYLE_WORDS)
    return np.log(count / min(max(len(kinds), 100), 2 * STYLE_WORDS) * 200) / 2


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
    kinds = np.array([numbers.setdefault(token, len(numbers)) for token in tokens], np.int64)
    timed = ~np.isnan(pause)
    timed_share = np.maximum(_local_mean(timed, STYLE_WORDS), 1e-6)
    values = [
        timed,
        seconds(pause),
        pause > 0.02,
        np.minimum(pause, 1) * 2,
        seconds(column("pause_before")),
        seconds(column("pause_after")),
        whole_pause,
        seconds(np.maximum(pause + excess + shifted(excess, 1), 0)),
        column("pause_rank") - 0.5,
        -np.log(1.005 - column("pause_rank")) / 2,
        ~np.isnan(duration),
        seconds(duration) - 0.7,
        stretch.clip(-2, 3),
        shifted(stretch, 1).clip(-2, 3),
        column("rate_before").clip(-1.5, 1.5),
        column("rate_after").clip(-1.5, 1.5),
        *(np.sqrt(_local_mean(pause > least, STYLE_WORDS) / timed_share) * 3 - timed for least in STYLE_PAUSES),
        np.sqrt(_local_mean(excess > 0.3, STYLE_WORDS)) * 3,
        _local_mean(np.nan_to_num(whole_pause), STYLE_WORDS) * 3,
        ~np.isnan(change),
        change * 2,
        change * np.log(column("run_before")) / 2,
        change * np.log(column("run_after")) / 2,
        ~np.isnan(column("overlap")),
        column("overlap"),
        seconds(column("others_in_gap")),
        column("others_before"),
        column("others_after"),
        np.log(np.fromiter(map(nominal_length, tokens), np.float64, len(tokens)) / 0.27),
        _recurrence(kinds),
        _habit(paused, kinds),
        _habit(paused, np.roll(kinds, -1)),
    ]
    return np.nan_to_num(np.array(values, np.float32).T, copy=False, posinf=0, neginf=0)
