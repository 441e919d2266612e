"""Whether a word belongs to a whole topic: an aside is said in one place, and the recording's subject everywhere."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from speechseg.topic.arrays import Floats, Indices
from speechseg.topic.titles.salience import TopicWords

# From a word's first mention on, its mentions in each stretch of this many tokens are one remark.
REMARK_TOKENS = 40
# A word that is not said after this share of a topic may be left over from the last one, and loses most of its support.
OPENING_SHARE, LEFTOVER_SUPPORT = 0.25, 0.3
# A word with this many remarks, or one for every so many tokens of a short topic, has full support.
ENOUGH_REMARKS, TOKENS_PER_REMARK = 5, 80
# A word is the topic's own if it is said this many times as often there as in the rest of the recording.
OWN_RATIO = 5.0
# Added to the length of the rest, so that a short recording gives little evidence that a word is common in it.
PRIOR_TOKENS = 1000


@dataclass(frozen=True, eq=False)
class Support:
    """Each array has a value from 0 to 1 for each row of a `TopicWords`."""

    recurrence: Floats
    """0 for a word that is said in one remark only."""
    ownership: Floats
    """0 for a word that is said as often in the other topics."""

    @classmethod
    def of(cls, words: TopicWords, edges: Indices) -> Support:
        size = np.diff(edges)[words.topic]
        order = np.argsort(words.row, kind="stable")
        row, token = words.row[order], words.token[order]
        firsts = np.diff(row, prepend=-1) != 0
        passage = (token - token[firsts][row]) // REMARK_TOKENS
        opens = firsts | (np.diff(passage, prepend=-1) != 0)
        remarks = np.bincount(row[opens], minlength=len(size))
        enough = np.clip(size / TOKENS_PER_REMARK, 2, ENOUGH_REMARKS)
        count = np.bincount(row, minlength=len(size))
        elsewhere = np.bincount(words.stem, count)[words.stem] - count
        ratio = count / size * (edges[-1] - size + PRIOR_TOKENS) / (elsewhere + 0.5)
        last = token[np.diff(row, append=-1) != 0] - edges[words.topic]
        lasting = np.where(last < OPENING_SHARE * size, LEFTOVER_SUPPORT, 1)
        return cls(
            lasting * np.minimum(np.log(remarks) / np.log(enough), 1), np.clip(np.log(ratio) / np.log(OWN_RATIO), 0, 1)
        )
