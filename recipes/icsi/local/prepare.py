"""prepare.py CORPUS AUDIO SETS: the ICSI annotations as data directories. A sentence is a dialogue act."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from steps import nxt
from steps.datadir import Recording, Topics, end_sentence, fill_times, locate_audio, read_sets, write_data_dir
from steps.script import run

from speechseg import Word

TOPIC_TEST_SET = "icsi25"
_SPOKEN = ("W", "TRUNCW", "ABBR", "LET", "CD")
# The tags of questions start with q, and "|" joins the tags of an act's parts.
_QUESTION = re.compile(r"(?:^|\|)q")


def main(corpus: str, audio: str, sets_file: str, *_: str) -> None:
    root, sets = Path(corpus), read_sets(Path(sets_file))
    words = {name: read_meeting(root, name) for name in sorted({name for names in sets.values() for name in names})}
    files = locate_audio(
        corpus, audio, (Recording(*item) for item in words.items()), lambda name, _: [f"{name}.interaction.wav"]
    )
    for set_name, names in sets.items():
        if set_name == TOPIC_TEST_SET:
            recordings = [with_galley_topics(root, name, words[name]) for name in names]
        else:
            # Edinburgh annotated the meetings of the topic test set too. Those topics must not be learnt from.
            held_out = sets.get(TOPIC_TEST_SET, ())
            recordings = [Recording(n, words[n], () if n in held_out else edinburgh_topics(root, n)) for n in names]
        write_data_dir(Path("data", set_name), recordings, files)


def read_meeting(root: Path, meeting: str) -> list[Word]:
    words: list[Word] = []
    for channel, path in nxt.files_of(root / "DialogueActs", meeting).items():
        for act in sorted(nxt.load(path), key=lambda act: nxt.time_of(act, "starttime") or 0):
            tokens = [item for item in nxt.children(act, root / "Words") if item.tag == "w"]
            sentence = fill_times(
                join_tokens(tokens, channel), nxt.time_of(act, "starttime"), nxt.time_of(act, "endtime")
            )
            end_sentence(sentence, "?" if _QUESTION.search(act.get("type", "")) else ".")
            words += sentence
    return words


def join_tokens(tokens: Iterable[Element], channel: str) -> list[Word]:
    """The corpus parts clitics and compounds from their words; a recogniser would not."""
    words: list[Word] = []
    in_compound = False
    for token in tokens:
        kind, text = token.get("c"), "".join((token.text or "").lower().split()).strip(".?")
        start, end = nxt.time_of(token, "starttime"), nxt.time_of(token, "endtime")
        if text and (kind in _SPOKEN or kind == "APOSS"):
            text += "-" if kind == "TRUNCW" else ""
            if words and (in_compound or kind == "APOSS" or (text.startswith("'") and start is None)):
                joined = words[-1].text.rstrip("-") + "-" + text if in_compound else words[-1].text + text
                words[-1] = replace(words[-1], text=joined, end=end or words[-1].end)
            else:
                words.append(Word(text, start, end, channel=channel))
        in_compound = kind == "HYPH"
    return words


def edinburgh_topics(root: Path, meeting: str) -> Topics:
    path = root / "Contributions" / "TopicSegmentation" / f"{meeting}.topic.xml"
    topics = nxt.load(path).findall("topic") if path.exists() else []
    starts = ((nxt.first_time(topic, root / "Segments"), topic.get("description", "")) for topic in topics)
    return sorted((start, title) for start, title in starts if start is not None)


def with_galley_topics(root: Path, meeting: str, words: list[Word]) -> Recording:
    """The meeting without the stretches that Galley et al. mark as chat before it or as read digits."""
    stretches = nxt.load(root / "Contributions" / "GalleyTopics" / f"{meeting}.tops.xml")
    spans = [
        (nxt.time_of(top, "starttime") or 0.0, nxt.time_of(top, "endtime") or math.inf)
        for top in stretches
        if top.get("type") not in ("cut", "digits")
    ]
    kept = [word for word in words if any(start <= (word.start or 0) < end for start, end in spans)]
    return Recording(meeting, kept, [(start, "") for start, _ in spans])


if __name__ == "__main__":
    run(main)
