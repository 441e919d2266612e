"""The order-keeping matching that md-eval uses for words and then for SUs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

BEAM = 10.0
CROWD, BAND = 60, 10
"""An item with over CROWD candidates keeps only those within BAND of the likeliest.

Real speech has a third as many. Where times are broken and all words share one, md-eval's search is cubic.
"""


class _Chain(NamedTuple):
    reference: int
    system: int
    before: _Chain | None


def near(candidates: Sequence[int], likeliest: int) -> Sequence[int]:
    """The sorted `candidates` within BAND places of the item `likeliest`."""
    place = bisect_left(candidates, likeliest)
    return candidates[max(place - BAND, 0) : place + BAND + 1]


def match_in_order(
    deletion_scores: Sequence[float],
    insertion_scores: Sequence[float],
    candidates: Callable[[int], Iterable[tuple[int, float]]],
) -> dict[int, int]:
    """The best-scoring matching, as {system index: reference index}.

    `candidates(i)` gives the system items that reference item i may match, each with its score. A hypothesis is kept
    per last matched system item. The beam, the order of ties and the order of each sum are md-eval's, because
    repeated words make many matchings equally good, and its choice among them moves SU ends.
    """
    inserted = list(accumulate(insertion_scores, initial=0.0))
    paths: dict[int, tuple[float, _Chain | None]] = {0: (0.0, None)}
    for item, deletion in enumerate(deletion_scores):
        outlook = {used: score + inserted[-1] - inserted[used] for used, (score, _) in paths.items()}
        floor = max(outlook.values()) - BEAM
        extended = {used: (score + deletion, chain) for used, (score, chain) in paths.items() if outlook[used] > floor}
        for other, gain in candidates(item):
            for used, (score, chain) in paths.items():
                if used > other:
                    break
                total = gain + score + inserted[other] - inserted[used]
                if other + 1 not in extended or total > extended[other + 1][0]:
                    extended[other + 1] = total, _Chain(item, other, chain)
        paths = dict(sorted(extended.items()))
    chain = paths[max(paths, key=lambda used: paths[used][0] + (inserted[-1] - inserted[used]))][1]
    matched = []
    while chain:
        matched.append((chain.system, chain.reference))
        chain = chain.before
    return dict(reversed(matched))
