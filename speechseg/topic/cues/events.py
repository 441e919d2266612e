"""Outside events, such as slide changes or the times on an agenda."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats
from speechseg.topic.discourse import Discourse


def event_cues(discourse: Discourse, times: Sequence[float], tolerance: float) -> dict[str, Floats]:
    """1 at a gap that holds an event, falling as a Gaussian of the seconds to the nearest one."""
    starts, ends = discourse.clock
    events = np.concatenate([[-np.inf], np.sort(times), [np.inf]])
    opens = np.minimum(starts, ends)
    following = np.searchsorted(events, opens)
    distance = np.minimum(opens - events[following - 1], np.maximum(events[following] - starts, 0))
    return {"event": np.exp(-0.5 * np.minimum(distance / tolerance, 30) ** 2)}
