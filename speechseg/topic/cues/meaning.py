"""Cohesion by meaning: cosines between the summed word vectors of the stretches around each gap."""

import numpy as np
from numpy.typing import NDArray

from speechseg.topic.arrays import Floats, Indices, ratio, standardised
from speechseg.topic.discourse import HORIZON_WORDS, Discourse
from speechseg.topic.meaning import form_vectors

WINDOWS = (20, 50, 120, 300, 700)
# A few words beside the gap are compared with this many on either side.
LEANINGS = ((1, 100), (25, 200), (70, 400))


def meaning_cues(discourse: Discourse) -> dict[str, Floats]:
    """Windows are whole sentences, of at least so many words."""
    totals, place = vector_totals(discourse), discourse.place
    here = np.arange(len(place))

    def back(start: Indices, words: int) -> Indices:
        return np.maximum(np.searchsorted(place, place[start] - words, "right") - 1, 0)

    def on(start: Indices, words: int) -> Indices:
        return np.minimum(np.searchsorted(place, place[start] + words), len(discourse))

    cues = {}
    for window in WINDOWS:
        trust = np.minimum(np.minimum(place, place[-1] - place) / window, 1)
        cosine = _cosine(totals - totals[back(here, window)], totals[on(here, window)] - totals)
        cues[f"meaning_{window}"] = trust * standardised(cosine, 0.05)
    for near, far in LEANINGS:
        first, stop = back(here, near), on(here, near)
        closing, opening = totals - totals[first], totals[stop] - totals
        pairs = {
            "opening_with_before": (opening, totals - totals[back(here, far)]),
            "opening_with_after": (opening, totals[on(stop, far)] - totals[stop]),
            "closing_with_before": (closing, totals[first] - totals[back(first, far)]),
            "closing_with_after": (closing, totals[on(here, far)] - totals),
        }
        cues |= {f"{name}_{near}": 4 * _cosine(*pair) for name, pair in pairs.items()}
    return cues


def vector_totals(discourse: Discourse) -> NDArray[np.float32]:
    """By position, the sum of the word vectors so far, less their part in the subject of the whole recording."""
    vectors, form, offsets = form_vectors(discourse), discourse.pieces.form, discourse.piece_offsets
    sums = np.zeros((len(discourse) + 1, vectors.shape[1]), np.float32)
    masses = np.bincount(discourse.sentence_of_piece + 1, np.linalg.norm(vectors, axis=1)[form], len(sums))
    blocks = max(round(discourse.size / (2 * HORIZON_WORDS)), 1)
    for block in np.array_split(np.arange(len(discourse)), blocks):
        spoken = block[offsets[block + 1] > offsets[block]]
        if len(spoken):
            first, stop = offsets[spoken[0]], offsets[spoken[-1] + 1]
            own = np.add.reduceat(vectors[form[first:stop]], offsets[spoken] - first)
            mass = masses[spoken + 1]
            sums[spoken + 1] = own - np.outer(ratio(mass, mass.sum()), own.sum(axis=0))
    return np.cumsum(sums, axis=0, out=sums)


def _cosine(left: NDArray[np.float32], right: NDArray[np.float32]) -> Floats:
    """The added square keeps the cosine of a stretch with next to no content near 0."""
    left_square, right_square = (np.einsum("ij,ij->i", side, side) + 0.5 for side in (left, right))
    return (np.einsum("ij,ij->i", left, right) / np.sqrt(left_square * right_square)).astype(float)
