"""Titles and keywords from each topic's own distinctive phrases."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.discourse import Discourse


def name_topics(discourse: Discourse, spans: Sequence[tuple[int, int]]) -> list[tuple[str, tuple[str, ...]]]:
    pieces, names = discourse.pieces, []
    overall = np.bincount(pieces.form)
    for first, stop in spans:
        own = slice(*discourse.piece_offsets[[first, stop]])
        forms, counts = np.unique(pieces.form[own][pieces.stem[own] >= 0], return_counts=True)
        keywords = tuple(pieces.forms[form] for form in forms[np.argsort(-(counts**2) / overall[forms])[:5]])
        names.append((", ".join(keywords[:3]).capitalize(), keywords))
    return names
