"""Placing the user's own chapters among the sentences."""

from typing import NamedTuple

import numpy as np

from speechseg.display import clock, milliseconds
from speechseg.errors import InputError
from speechseg.topic.discourse import Discourse
from speechseg.topic.given import TitledTimes

# People write times to the second, and mostly round down, so a sentence that began this long before still counts.
ROUNDING = 0.5


class Chapter(NamedTuple):
    start: float
    title: str


def place_chapters(discourse: Discourse, times: TitledTimes) -> tuple[dict[int, Chapter], list[str]]:
    """Each chapter by its first sentence, and warnings. A sentence goes to the chapter that holds most of it."""
    recording = discourse.document.recording
    if times and not discourse.timed:
        raise InputError("chapters are given by time, and these words have none; give --audio to align them", recording)
    starts, ends = discourse.clock
    middles = np.maximum((starts[:-1] + ends[1:]) / 2, starts[:-1] + ROUNDING)
    # With several channels a long sentence spans later ones, which it must not draw past the time.
    middles = np.maximum.accumulate(np.minimum(middles, np.append(starts[1:-1] + ROUNDING, np.inf)))
    placed: dict[int, Chapter] = {}
    warnings, last = [], -1
    for start, title in times:
        name = _name(start)
        if placed and placed[last].start == start:
            raise InputError(f"{name} is given twice, with different titles", recording)
        nearest = min(int(np.searchsorted(middles, start)), len(discourse) - (start < ends[-1]))
        if (first := max(nearest, last + 1)) >= len(discourse):
            warnings.append(f"{name} was left out: no sentence is left for it, as the words end at {_end(ends[-1])}")
            continue
        if first > nearest:
            warnings.append(f"{_name(placed[last].start)} has no sentence of its own, so it takes the next")
        placed[last := first] = Chapter(start, title)
    if times and not placed:
        raise InputError(f"every given chapter starts after the words end, at {_end(ends[-1])}", recording)
    return placed, warnings


def _name(start: float) -> str:
    return f"the chapter at {clock(milliseconds(start))}"


def _end(seconds: float) -> str:
    return clock(milliseconds(seconds))
