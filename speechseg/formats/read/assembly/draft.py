"""Words and utterances while a reader still works on them."""

from dataclasses import dataclass
from typing import cast

from speechseg.transcript import Annotation, Layout, SentenceType, Word

_LAYOUT_ORDER = (None, "line", "utterance", "paragraph", "heading")


@dataclass(slots=True)
class WordDraft:
    """A Word that can be changed. Either time may still be missing."""

    text: str
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    channel: str | None = None
    confidence: float | None = None
    estimated: bool = False
    tag: str | None = None
    space_after: bool = True
    closes: Layout | None = None
    sentence_end: SentenceType | None = None
    annotations: tuple[Annotation, ...] = ()
    italic: bool = False

    def close(self, unit: Layout | None) -> None:
        """Note that a unit of layout ends here, unless a stronger one does."""
        self.closes = max(self.closes, unit, key=_LAYOUT_ORDER.index)


@dataclass(slots=True)
class Utterance:
    """Words of one channel that stay together and in order: a cue, a segment, a row of an STM."""

    words: list[WordDraft]
    start: float | None = None
    end: float | None = None


def freeze(drafts: list[WordDraft]) -> tuple[Word, ...]:
    """The drafts as Words. They must not be used afterwards.

    A frozen dataclass takes five times as long to build as a plain one, which would be most of the cost of reading.
    The two classes have the same slots, so each draft becomes a Word in place.
    """
    if WordDraft.__slots__ != Word.__slots__:  # type: ignore[attr-defined]
        return tuple(Word(**{name: getattr(draft, name) for name in WordDraft.__slots__}) for draft in drafts)  # type: ignore[attr-defined]
    for draft in drafts:
        draft.__class__ = Word  # type: ignore[assignment]
    return cast("tuple[Word, ...]", tuple(drafts))
