"""The choices that writers offer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from speechseg.errors import UsageError
from speechseg.transcript import Transcript


@dataclass(frozen=True)
class WriteOptions:
    """How to write. A format reads the options that concern it."""

    posteriors: bool = False
    """JSON Lines: give each word the probabilities that a statement and that a question ends after it."""
    line_chars: int = 42
    """Subtitles: the most characters on a line."""
    cue_lines: int = 2
    """Subtitles: the most lines in a cue."""
    cue_seconds: float = 7.0
    """Subtitles: the longest that a cue is shown."""
    cue_chars: int | None = None
    """Subtitles: the most characters in a cue, if fewer than its lines can hold."""
    page_audio: Literal["embed", "link", "none"] = "embed"
    """HTML: put the audio in the page, point to its file, or leave the player out."""
    references: Mapping[str, Transcript] = field(default_factory=dict, repr=False)
    """HTML: the true sentences and topics, by recording, to mark misses and false alarms against."""

    def __post_init__(self) -> None:
        for name, lowest in (("line_chars", 4), ("cue_lines", 1), ("cue_seconds", 0.1)):
            if not lowest <= (value := getattr(self, name)) < math.inf:
                raise UsageError(f"{name} is {value}, but must be a number of at least {lowest}")
        if self.cue_chars is not None and self.cue_chars < 1:
            raise UsageError(f"cue_chars is {self.cue_chars}, but must be at least 1")
        if self.page_audio not in ("embed", "link", "none"):
            raise UsageError(f'page_audio is "{self.page_audio}", but must be embed, link or none')
