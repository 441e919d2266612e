"""Titles and keywords from each topic's own distinctive phrases, as they were spoken or written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speechseg.topic.arrays import Flags, Floats, Indices
from speechseg.topic.cues.layout import heading_levels
from speechseg.topic.discourse import Discourse
from speechseg.topic.titles.word_statistics import used_as_verb, word_qualities

LONGEST_PHRASE, LONGEST_UNSPACED = 3, 8
KEYWORDS, TITLE_PHRASES, TITLE_CHARACTERS, HEADING_CHARACTERS = 6, 3, 56, 120
# A topic is often announced, so a mention among its first words counts for more.
OPENING_WORDS, OPENING_BONUS = 40, 0.7
# A phrase joins the title only if it scores this share of the best one, and more than a common verb said once.
TITLE_SHARE, TITLE_SCORE = 0.3, 0.3
# "Echo cancellation" tells a reader more than "echo" does.
PHRASE_BONUS = 1.3
VERB_FITNESS = 0.1
SHORTLIST = 80


@dataclass(frozen=True, eq=False)
class Phrases:
    """The runs of `size` content pieces: where each starts, and which distinct phrase of which topic it is."""

    size: int
    firsts: Indices
    phrase: Indices
    topic: Indices
    """By phrase, as is `score`."""
    score: Floats


def name_topics(discourse: Discourse, spans: Sequence[tuple[int, int]]) -> list[tuple[str, tuple[str, ...]]]:
    """A title and keywords for each span of sentences. A topic that opens with a heading keeps it as its title."""
    edges = discourse.piece_offsets[[*(first for first, _ in spans), len(discourse)]]
    tables = score_phrases(discourse, edges)
    speller, levels = Speller(discourse), heading_levels(discourse)
    names = []
    for topic, (first, stop) in enumerate(spans):
        chosen = _choose(discourse, tables, topic, speller)
        title = _heading(discourse, levels, first, stop) or _title(chosen, discourse.language) or f"Topic {topic + 1}"
        names.append((title, tuple(text for text, _ in chosen)))
    return names


def score_phrases(discourse: Discourse, edges: Indices) -> list[Phrases]:
    """Score = frequency in the topic × its words' rarity and ties to this topic × its likeness to a noun phrase."""
    pieces = discourse.pieces
    stem, unspaced = pieces.stem, pieces.unspaced
    topic = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    rarity, head, modifier = word_qualities(pieces.forms, discourse.language)[pieces.form].T
    if discourse.language == "en":
        verb = used_as_verb(pieces.forms, pieces.form, np.diff(discourse.sentence_of_piece) == 0)
        head, modifier = (np.where(verb, np.minimum(fitness, VERB_FITNESS), fitness) for fitness in (head, modifier))
    rarity = np.where(unspaced, 1.0, rarity)
    mention = 1 + OPENING_BONUS * (np.arange(len(stem)) - edges[topic] < OPENING_WORDS)
    joins, topic_shares = _joins(discourse), np.diff(edges) / max(len(stem), 1)
    firsts = np.flatnonzero(stem >= 0)
    kind, worth, tables = stem[firsts], np.zeros(len(stem)), []
    for size in range(1, LONGEST_UNSPACED + 1):
        if size > 1:
            longer = joins[firsts + size - 2] & (unspaced[firsts] | (size <= LONGEST_PHRASE))
            firsts = firsts[longer]
            kind = np.unique(kind[longer] * (stem.max() + 1) + stem[firsts + size - 1], return_inverse=True)[1]
        if not len(firsts):
            break
        kinds = kind.max() + 1
        keys, phrase, counts = np.unique(topic[firsts] * kinds + kind, return_inverse=True, return_counts=True)
        own_topic = keys // kinds
        belonging = _belonging(counts, np.bincount(kind)[keys % kinds], topic_shares[own_topic])
        members = firsts[:, None] + np.arange(size)
        if size == 1:
            worth[firsts] = rarity[firsts] * belonging[phrase] * counts[phrase] ** 0.3
        spaced = (
            worth[members].sum(axis=1)
            * (1 if size == 1 else PHRASE_BONUS)
            * head[members[:, -1]]
            * modifier[members[:, :-1]].prod(axis=1)
        )
        # Characters are parts of words, so a run of them stands or falls by its own counts.
        whole = belonging[phrase] * counts[phrase] ** 0.25 * (0.3 if size == 1 else size**0.4)
        quality = np.bincount(phrase, np.where(unspaced[firsts], whole, spaced)) / counts
        # One occurrence of several words in a row is more often an accident than a name for something.
        accident = np.where(counts > 1, 1.0, 0.7 * 0.45 ** (size - 1))
        score = quality * accident * np.sqrt(np.bincount(phrase, mention[firsts]))
        order = np.argsort(phrase, kind="stable")
        tables.append(Phrases(size, firsts[order], phrase[order], own_topic, score))
    return tables


def _belonging(here: Indices, overall: Indices, topic_share: Floats) -> Floats:
    """Near 1 for what is said only in this topic, and small for what is said at the same rate everywhere."""
    inside, outside = here / topic_share, (overall - here + 0.5) / np.maximum(1 - topic_share, 1e-9)
    return np.where(topic_share < 0.999, inside / (inside + 2 * np.minimum(outside, 4 * (overall - here) + 1)), 1.0)


def _joins(discourse: Discourse) -> Flags:
    """Whether a phrase may run on from each piece to the next."""
    pieces, sentence = discourse.pieces, discourse.sentence_of_piece
    stem, word, unspaced = pieces.stem, pieces.word, pieces.unspaced
    joins = (stem[:-1] >= 0) & (stem[1:] >= 0) & (sentence[:-1] == sentence[1:]) & (unspaced[:-1] == unspaced[1:])
    joins &= unspaced[1:] | ((stem[:-1] != stem[1:]) & (word[1:] == word[:-1] + 1))
    words = discourse.words
    for index, left, right in zip(
        *(a[joins].tolist() for a in (np.arange(len(joins)), word[:-1], word[1:])), strict=True
    ):
        if left == right:
            pair = "".join(pieces.spellings[number] for number in pieces.spelling[index : index + 2])
            joins[index] = pair in words[left].text
        elif words[left].text[-1] in ',;:.?!)"”…、，。；：' or words[right].text[0] in '("“':
            joins[index] = False
    return np.append(joins, False)


class Speller:
    """Writes a phrase in its commonest form, with a capital only where the word has one inside sentences."""

    def __init__(self, discourse: Discourse) -> None:
        self.pieces = pieces = discourse.pieces
        self.keeps_capitals = discourse.language == "de"
        inner = np.diff(discourse.sentence_of_piece, prepend=-1) == 0
        counts = np.bincount(pieces.spelling[inner], minlength=len(pieces.spellings))
        self.shouted = 2 * counts[np.array([s.isupper() for s in pieces.spellings], bool)].sum() > counts.sum()
        form = np.zeros(len(counts), np.intp)
        form[pieces.spelling] = pieces.form
        order = np.argsort(counts, kind="stable")
        order = order[counts[order] > 0]
        self.usual = dict(zip(form[order].tolist(), order.tolist(), strict=True))

    def __call__(self, firsts: Indices, size: int) -> str:
        forms = [tuple(row) for row in self.pieces.form[firsts[:, None] + np.arange(size)].tolist()]
        first = int(firsts[forms.index(Counter(forms).most_common(1)[0][0])])
        return ("" if self.pieces.unspaced[first] else " ").join(map(self._word, range(first, first + size)))

    def _word(self, index: int) -> str:
        pieces, form = self.pieces, int(self.pieces.form[index])
        written = pieces.spellings[self.usual.get(form, pieces.spelling[index])]
        only_opens = form not in self.usual and written[1:].islower() and not self.keeps_capitals
        return pieces.forms[form] if self.shouted or only_opens else written


def _choose(discourse: Discourse, tables: list[Phrases], topic: int, spell: Speller) -> list[tuple[str, float]]:
    """The best phrases that repeat no word of a better one."""
    shortlist = []
    for table in tables:
        low, high = np.searchsorted(table.topic, [topic, topic + 1])
        best = low + np.argsort(-table.score[low:high], kind="stable")[: SHORTLIST // table.size]
        shortlist += [
            (-score, table.size, p) for score, p in zip(table.score[best].tolist(), best.tolist(), strict=True)
        ]
    chosen: list[tuple[str, float]] = []
    used: set[int] = set()
    for cost, size, phrase in sorted(shortlist):
        table = tables[size - 1]
        low, high = table.phrase.searchsorted([phrase, phrase + 1])
        stems = discourse.pieces.stem[table.firsts[low] : table.firsts[low] + size].tolist()
        if used.isdisjoint(stems):
            used.update(stems)
            chosen.append((spell(table.firsts[low:high], size), -cost))
            if len(chosen) == KEYWORDS:
                break
    return chosen


def _title(chosen: list[tuple[str, float]], language: str) -> str:
    parts: list[str] = []
    for text, score in chosen[:TITLE_PHRASES]:
        strong = score >= max(TITLE_SHARE * chosen[0][1], TITLE_SCORE)
        if not parts or (strong and len(", ".join([*parts, text])) <= TITLE_CHARACTERS):
            parts.append(text)
    if language == "en" and len(parts) > 1:
        parts[-2:] = [" and ".join(parts[-2:])]
    title = _clipped(("、" if language in ("zh", "ja") else ", ").join(parts), HEADING_CHARACTERS)
    # A word such as "iPhone" keeps its own capitals.
    return title[:1].upper() + title[1:] if title.split(" ")[0].islower() else title


def _heading(discourse: Discourse, levels: Floats, first: int, stop: int) -> str:
    parts = []
    for index in range(first, stop):
        if not levels[index]:
            break
        words = discourse.sentences[index].words
        parts += [word.text + " " * word.space_after for word in words]
        if words[-1].closes == "heading":
            break
    return _clipped(" ".join("".join(parts).lstrip("#").split()), HEADING_CHARACTERS)


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
