"""Whether a document is a programme (a talk, an interview or a lesson), and not a meeting or written text.

A programme's publisher marks a chapter every few minutes, where a meeting has a handful of topics.
"""

import numpy as np

from speechseg.topic.arrays import Indices
from speechseg.topic.cues.layout import heading_levels
from speechseg.topic.discourse import Discourse

# In the dev sets, a meeting's turns average under 29 words and a podcast's over 42.
MEETING_TURN_WORDS = 33
MEETING_SPEAKERS, LEAST_SHARE = 3, 0.02
# With no labels, backchannels give a meeting away: they make so many of its sentences one or two words long.
MEETING_SHORT_SENTENCES = 0.24
PERSONAL_WORDS = frozenset(("i", "i'm", "we", "we're", "you", "you're"))
SPOKEN_PERSONAL_SHARE = 0.015


def is_programme(discourse: Discourse, speaker: Indices) -> bool:
    return not (_is_meeting(discourse, speaker) or _is_written(discourse, speaker))


def _is_meeting(discourse: Discourse, speaker: Indices) -> bool:
    sizes = np.diff(discourse.place)
    if not speaker.any():
        return bool((sizes <= 2).mean() >= MEETING_SHORT_SENTENCES)
    taking_part = (np.bincount(speaker, sizes) >= LEAST_SHARE * discourse.size).sum()
    turns = np.count_nonzero(np.diff(speaker))
    return bool(taking_part >= MEETING_SPEAKERS and turns * MEETING_TURN_WORDS >= discourse.size)


def _is_written(discourse: Discourse, speaker: Indices) -> bool:
    """Text that headings divide; or English, with no times or speakers, in which nobody is addressed."""
    if discourse.timed:
        return False
    if (np.diff(heading_levels(discourse)) > 0).any():
        return True
    personal = np.array([form in PERSONAL_WORDS for form in discourse.pieces.forms], bool)[discourse.pieces.form]
    return discourse.language == "en" and not speaker.any() and personal.sum() < SPOKEN_PERSONAL_SHARE * len(personal)
