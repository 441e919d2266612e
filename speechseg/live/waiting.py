"""How long a gap waits for more words before it is taken as a sentence end, or as none."""

import math

# An end is final once its log-odds exceed the threshold's by MARGIN · (1 - wait / delay)². A gap is given up once they
# fall short by MARGIN · (1 - wait / delay). All the figures here were chosen on Earnings-21 dev.
MARGIN = 2.0
# Silence, unlike words, does not settle a doubt. So an end with no word after it needs this much more, however long.
SILENCE_MARGIN = 1.5
# As a share of the delay, the fewest words after which the model is run again for a doubtful end.
SECOND_LOOK = 3 / 8
# The mean wait is held under MEAN_WAIT of the delay. While that of the last hundred or so ends is longer, the margin is
# quartered, the second look comes twice as soon, and the model is run within HURRIED_RUN of the delay.
MEAN_WAIT, FIRST_MEAN_WAIT, REMEMBERED_ENDS, HURRIED_RUN = 0.48, 0.44, 100, 1 / 2


class WaitRule:
    """A wait is in words. `lead` is the log-odds of an end less those of the threshold."""

    def __init__(self, delay: int) -> None:
        self.delay = delay
        self._mean_share = FIRST_MEAN_WAIT

    def accepts(self, lead: float, wait: float, words_follow: bool = True) -> bool:
        return lead >= self._margin * max(1 - wait / self.delay, 0) ** 2 + (0 if words_follow else SILENCE_MARGIN)

    def rejects(self, lead: float, wait: float) -> bool:
        return wait >= self.delay or (wait > 1 and lead < -MARGIN * (1 - wait / self.delay))

    def next_look(self, lead: float, wait: float) -> int:
        """In how many more words the model should look at an undecided gap again."""
        words, second_look = self.delay - wait, SECOND_LOOK
        if self._hurried:
            words, second_look = min(words, HURRIED_RUN * self.delay), SECOND_LOOK / 2
        if lead >= 0:
            enough = self.delay * (1 - math.sqrt(lead / self._margin))
            words = min(words, max(enough - wait, second_look * self.delay))
        return math.ceil(words)

    def note(self, wait: float) -> None:
        """An end has become final after this wait."""
        self._mean_share += (min(wait / self.delay, 1) - self._mean_share) / REMEMBERED_ENDS

    @property
    def _hurried(self) -> bool:
        return self._mean_share > MEAN_WAIT

    @property
    def _margin(self) -> float:
        return MARGIN / 4 if self._hurried else MARGIN
