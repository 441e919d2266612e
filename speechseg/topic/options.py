"""What a caller may ask of topic segmentation."""

import math
from dataclasses import dataclass

from speechseg.errors import UsageError
from speechseg.topic.methods import METHODS, SegmentScore

CUE_GROUPS = ("pause", "rate", "overlap", "position", "speakers", "words", "cohesion", "pitch", "energy", "layout")
TILINGS = ("block", "vocabulary")
THETA0_LIMITS = (1e-6, 1e6)


@dataclass(frozen=True)
class TopicOptions:
    """Settings for all the recordings of a call. A method ignores those that name other methods."""

    method: str | SegmentScore = "speech"
    """A method's name, or your own score of a segment."""
    granularity: float = 1.0
    """Multiplies the number of topics that the method chooses. A given count overrides it."""
    min_duration: float | None = None
    """Seconds. Untimed text counts 150 words a minute."""
    max_duration: float | None = None
    min_count: int = 1
    unsupervised: bool = False
    """speech: use no learnt weights."""
    without: tuple[str, ...] = ()
    """speech, classifier: the `CUE_GROUPS` to leave out."""
    theta0: float | None = None
    """speech, bayes, bayes-cue, bayes-cue-prop, ui: a fixed Dirichlet prior. 0 makes `ui` the entropy score."""
    seed: int = 0
    """bayes-cue, bayes-cue-prop, hmm."""
    cue_length: int = 1
    """bayes-cue, bayes-cue-prop: how many of a topic's first words come from the cue model."""
    cue_list: tuple[str, ...] | None = None
    """bayes-cue-prop: the phrases that the proposal favours."""
    tiling: str = "block"
    """texttiling: block comparison or vocabulary introduction."""
    lsa: int = 0
    """texttiling: compare blocks in this many latent dimensions; 0 compares their terms."""

    def __post_init__(self) -> None:
        METHODS.find(self.method)
        _check_choice("tiling", self.tiling, TILINGS)
        for group in self.without:
            _check_choice("cue", group, CUE_GROUPS)
        _check_number("the granularity", self.granularity, 0, inclusive=False)
        _check_number("the minimum topic duration", self.min_duration, 0)
        _check_number("the maximum topic duration", self.max_duration, 0, inclusive=False)
        _check_number("the minimum number of topics", self.min_count, 1)
        _check_number("theta0", self.theta0, 0, inclusive=self.method == "ui")
        if self.theta0 and not THETA0_LIMITS[0] <= self.theta0 <= THETA0_LIMITS[1]:
            raise UsageError(
                f"theta0 is {self.theta0:g}, but must be from {THETA0_LIMITS[0]:g} to {THETA0_LIMITS[1]:g}"
            )
        _check_number("the seed", self.seed, 0)
        _check_number("the cue length", self.cue_length, 1)
        _check_number("the number of LSA dimensions", self.lsa, 0)
        if (self.min_duration or 0) > (self.max_duration or math.inf):
            raise UsageError(
                f"the minimum topic duration, {self.min_duration:g} s, is above the maximum, {self.max_duration:g} s"
            )
        if self.lsa and self.tiling != "block":
            raise UsageError("LSA applies to block comparison, not to vocabulary introduction")


def _check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f'unknown {what} "{value}": choose from {", ".join(choices)}')


def _check_number(what: str, value: float | None, bound: float, inclusive: bool = True) -> None:
    if value is not None and not (math.isfinite(value) and (value >= bound if inclusive else value > bound)):
        raise UsageError(f"{what} is {value:g}, but must be {'at least' if inclusive else 'above'} {bound:g}")
