"""All the cues that a document has, by group."""

from collections.abc import Collection
from dataclasses import dataclass

from speechseg.topic.arrays import Floats
from speechseg.topic.cues.events import event_cues
from speechseg.topic.cues.genre import is_programme
from speechseg.topic.cues.layout import layout_cues
from speechseg.topic.cues.lexical import cohesion_cues, recurrence_cues, shape_cues
from speechseg.topic.cues.meaning import meaning_cues
from speechseg.topic.cues.speakers import speaker_cues, speaker_numbers
from speechseg.topic.cues.timing import Activity, overlap_cues, pause_cues, position_cues, rate_cues
from speechseg.topic.cues.turns import question_cues, turn_cues
from speechseg.topic.cues.voice import voice_cues
from speechseg.topic.discourse import Discourse
from speechseg.topic.options import TopicOptions

# The prior has a set of weights for each, because a cue is worth more when those that overlap with it are missing.
CONDITIONS = ("text", "speakers", "times", "times+speakers", "channels")
PROGRAMME_CONDITIONS = CONDITIONS[:-1]
MEETING_GROUPS = ("overlap", "position")


@dataclass(frozen=True, eq=False)
class Cues:
    groups: dict[str, dict[str, Floats]]
    programme: bool = False

    @property
    def condition(self) -> str:
        """`channels` is times and speakers with a microphone each, so that the labels are right and overlap shows."""
        timed = "pause" in self.groups or "rate" in self.groups
        if timed and "speakers" in self.groups and "overlap" in self.groups:
            return "channels"
        return CONDITIONS[2 * timed + ("speakers" in self.groups)]

    def without(self, groups: Collection[str]) -> "Cues":
        return Cues({name: cues for name, cues in self.groups.items() if name not in groups}, self.programme)

    def as_programme(self) -> "Cues":
        """No programme with a microphone each was learnt from, so its channels count only as speakers."""
        return self.without(MEETING_GROUPS)

    def flat(self) -> dict[str, Floats]:
        return {name: values for cues in self.groups.values() for name, values in cues.items()}


def collect_cues(discourse: Discourse, event_tolerance: float = TopicOptions.event_tolerance) -> Cues:
    groups = {"words": shape_cues(discourse), "cohesion": cohesion_cues(discourse), "layout": layout_cues(discourse)}
    if discourse.language == "en":
        groups["meaning"] = {}
    speaker = speaker_numbers(discourse)
    if speaker.any():
        groups["speakers"] = speaker_cues(discourse, speaker)
    if discourse.timed:
        activity = Activity(discourse)
        groups |= {"pause": pause_cues(activity), "rate": rate_cues(activity)}
        if len({sentence.channel for sentence in discourse.sentences}) > 1:
            groups["overlap"] = overlap_cues(discourse, activity)
            groups["position"] = position_cues(discourse)
        if discourse.document.events:
            groups["events"] = event_cues(discourse, discourse.document.events, event_tolerance)
        if discourse.document.tracks:
            groups |= voice_cues(discourse, discourse.document.tracks, speaker)
    return Cues(groups, is_programme(discourse, speaker))


def with_network_cues(discourse: Discourse, cues: Cues) -> Cues:
    """The groups, each with the further cues that only the network reads."""
    further = {
        "words": question_cues,
        "cohesion": recurrence_cues,
        "meaning": meaning_cues,
        "speakers": lambda discourse: turn_cues(discourse, speaker_numbers(discourse)),
    }
    return Cues({name: cues.groups[name] | more(discourse) for name, more in further.items() if name in cues.groups})
