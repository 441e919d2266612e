"""The distinct content words of each topic."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from speechseg.topic.arrays import Floats, Indices
from speechseg.topic.titles.analysis import Analysis


@dataclass(frozen=True, eq=False)
class TopicWords:
    """The distinct stems of each topic, ordered by topic: a row for each."""

    edges: Indices
    """The topics' first tokens, and then the number of tokens."""
    topic: Indices
    stem: Indices
    first: Indices
    """The token that first has the stem in the topic."""
    token: Indices
    """The tokens that have a stem."""
    row: Indices
    """The row of each of `token`."""

    @classmethod
    def of(cls, analysis: Analysis, edges: Indices) -> TopicWords:
        token = np.flatnonzero(analysis.stem >= 0)
        stems = analysis.stem.max(initial=0) + 1
        topic = np.searchsorted(edges, token, "right") - 1
        keys, first, row = np.unique(topic * stems + analysis.stem[token], return_index=True, return_inverse=True)
        return cls(edges, keys // stems, keys % stems, token[first], token, row)

    @cached_property
    def bounds(self) -> Indices:
        """The topics' first rows, and then the number of rows."""
        return np.searchsorted(self.topic, np.arange(len(self.edges)))

    @cached_property
    def count(self) -> Floats:
        return np.bincount(self.row).astype(float)

    @cached_property
    def place(self) -> Indices:
        """For every token, the number of tokens before it in its topic."""
        return np.arange(self.edges[-1]) - np.repeat(self.edges[:-1], np.diff(self.edges))

    def total(self, by_token: np.ndarray) -> Floats:
        return np.bincount(self.row, by_token[self.token], len(self.stem)).astype(float, copy=False)

    def most(self, by_token: np.ndarray) -> Floats:
        best = np.full(len(self.stem), -np.inf)
        np.maximum.at(best, self.row, by_token[self.token].astype(float))
        return best
