"""The request for a second level: a finer search that must keep the topics' boundaries."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speechseg.topic.cues.layout import layout_cues
from speechseg.topic.search.request import Request

# A topic has this many subtopics on average, unless that would make them shorter than so many words.
SUBTOPICS_PER_TOPIC, FEWEST_WORDS = 2.5, 70


def finer_request(request: Request, boundaries: Sequence[int]) -> Request:
    """Cuts go where the evidence is best, so a topic on one point may get none. The next level of headings is kept."""
    discourse, fixed = request.discourse, set(boundaries)
    options = replace(
        request.options, min_duration=None, max_duration=None, min_count=1, chapters=None, more_chapters=False
    )
    wanted = round(min(SUBTOPICS_PER_TOPIC * (len(fixed) + 1), discourse.size / FEWEST_WORDS))
    if "layout" not in options.without:
        ranks = layout_cues(discourse)["heading"][:-1]
        ranks[list(fixed)] = 0
        if ranks.any():
            fixed, wanted = fixed | set(np.flatnonzero(ranks == ranks.max()).tolist()), 0
    possible = fixed | {at for at, sentence in enumerate(discourse.sentences[:-1], 1) if sentence.complete}
    return Request(discourse, options, min(max(wanted, len(fixed) + 1), len(possible) + 1), sorted(fixed))
