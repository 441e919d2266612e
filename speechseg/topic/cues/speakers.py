"""Who holds the floor on each side of a gap. Windows count words, so these cues need no times."""

from collections import Counter

import numpy as np

from speechseg.topic.arrays import Floats, Indices, ratio, running_total, standardised
from speechseg.topic.cues.windows import before_and_after, contrasts
from speechseg.topic.discourse import Discourse

WINDOWS = (15, 50, 150, 400)
MOST_SPEAKERS = 16


def speaker_numbers(discourse: Discourse) -> Indices:
    """Each sentence's speaker. An unlabelled sentence continues the turn, and rare speakers share numbers."""
    labels = [sentence.speaker for sentence in discourse.sentences]
    ranked = [label for label, _ in Counter(labels).most_common() if label is not None]
    numbers: dict[str | None, int] = {label: rank % MOST_SPEAKERS for rank, label in enumerate(ranked)}
    speaker = np.array([numbers.get(label, -1) for label in labels])
    known = speaker >= 0
    return np.maximum(speaker[np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))], 0)


def speaker_cues(discourse: Discourse, speaker: Indices) -> dict[str, Floats]:
    """A change of speaker, and the change in each speaker's share of the words (Galley et al. 2003)."""
    at, by_piece = discourse.piece_offsets, speaker[discourse.sentence_of_piece]
    positions, opener = np.arange(len(at)), np.append(speaker, speaker[-1])
    totals = [running_total(by_piece == number) for number in range(speaker.max() + 1)]
    overall = np.array([total[-1] for total in totals])[:, None] / max(len(by_piece), 1)
    cues = {
        "speaker_change": np.append(0.0, opener[1:] != opener[:-1]),
        "opener_share": overall[opener, 0] - (overall**2).sum(),
    }
    changes = np.diff(by_piece, prepend=by_piece[:1]) != 0
    for window in WINDOWS:
        counts = np.array([before_and_after(total, at, window) for total in totals]).swapaxes(0, 1)
        # The part of a window that lies outside the document is filled with the overall shares.
        before, after = (counts + overall * (window - counts.sum(axis=1, keepdims=True))) / window
        divergence = _entropy((before + after) / 2) - (_entropy(before) + _entropy(after)) / 2
        cues[f"speaker_shift_{window}"] = np.sqrt(np.abs(divergence))
        for side, shares in (("before", before), ("after", after)):
            cues[f"opener_{side}_{window}"] = shares[opener, positions]
            cues[f"speaker_entropy_{side}_{window}"] = standardised(_entropy(shares), 0.1)
        cues |= contrasts("turns", 10.0 * changes, at, window)
    # A backchannel in the middle of somebody's turn is no change of floor.
    sizes = np.diff(discourse.place)
    cues["opener_keeps_floor"] = np.append(ratio(sizes, sizes + 5) * (speaker == opener[1:]), 0)
    return cues


def _entropy(shares: Floats) -> Floats:
    return -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=0)
