"""Whether a word belongs to a whole topic: an aside is said in one place, and the recording's subject everywhere."""

from __future__ import annotations

import numpy as np

from speechseg.topic.arrays import Floats
from speechseg.topic.titles.topic_words import TopicWords

# From a word's first mention on, its mentions in each stretch of this many tokens are one remark.
REMARK_TOKENS = 40
# A word with this many remarks, or one for every so many tokens of a short topic, has full support.
ENOUGH_REMARKS, TOKENS_PER_REMARK = 5, 80
# A word is the topic's own if it is said this many times as often there as in the rest of the recording.
OWN_RATIO = 5.0
# Added to the length of the rest, so that a short recording gives little evidence that a word is common in it.
PRIOR_TOKENS = 1000


def support(words: TopicWords) -> tuple[Floats, Floats]:
    """Each row's recurrence and ownership, from 0 to 1.

    Recurrence is 0 for a word of one remark only, and ownership for a word that the other topics have as often.
    """
    size, count = np.diff(words.edges)[words.topic], words.count
    order = np.argsort(words.row, kind="stable")
    row, token = words.row[order], words.token[order]
    passage = (token - words.first[row]) // REMARK_TOKENS
    opens = (np.diff(row, prepend=-1) != 0) | (np.diff(passage, prepend=-1) != 0)
    remarks = np.bincount(row[opens], minlength=len(size))
    enough = np.clip(size / TOKENS_PER_REMARK, 2, ENOUGH_REMARKS)
    elsewhere = np.bincount(words.stem, count)[words.stem] - count
    ratio = count / size * (words.edges[-1] - size + PRIOR_TOKENS) / (elsewhere + 0.5)
    return np.minimum(np.log(remarks) / np.log(enough), 1), np.clip(np.log(ratio) / np.log(OWN_RATIO), 0, 1)
