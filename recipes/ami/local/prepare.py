"""prepare.py CORPUS AUDIO SETS: the AMI manual annotations as data directories."""

from pathlib import Path

from steps import nxt
from steps.datadir import Recording, Topics, end_sentence, fill_times, locate_audio, read_sets, write_data_dir
from steps.script import run

from speechseg import Word

LONG_SILENCE = 2.0
"""Transcribers left many abandoned sentences unmarked, so this many seconds of a speaker's silence end one too."""
_MARKS = {".": ".", "!": ".", "?": "?"}


def main(corpus: str, audio: str, sets_file: str, *_: str) -> None:
    root, sets = Path(corpus), read_sets(Path(sets_file))
    headsets = {
        (meeting.get("observation", ""), speaker.get("nxt_agent")): speaker.get("channel")
        for meeting in nxt.load(root / "corpusResources" / "meetings.xml")
        for speaker in meeting
    }
    listed = {name for names in sets.values() for name in names}
    sets.setdefault("train", sorted({path.name.split(".")[0] for path in root.glob("words/*.xml")} - listed))
    sets.pop("unused", None)
    meetings = {n: Recording(n, read_words(root, n), read_topics(root, n)) for names in sets.values() for n in names}

    def audio_names(name: str, channel: str) -> list[str]:
        return [f"{name}.Headset-{headsets.get((name, channel))}.wav", f"{name}.Mix-Headset.wav"]

    files = locate_audio(corpus, audio, meetings.values(), audio_names)
    for set_name, names in sets.items():
        write_data_dir(Path("data", set_name), [meetings[name] for name in names], files)


def read_words(root: Path, meeting: str) -> list[Word]:
    words = []
    for channel, path in nxt.files_of(root / "words", meeting).items():
        spoken: list[Word] = []
        for token in nxt.load(path).iter("w"):
            text = "".join((token.text or "").lower().split())
            start, end = nxt.time_of(token, "starttime"), nxt.time_of(token, "endtime")
            if text in _MARKS:
                end_sentence(spoken, _MARKS[text])
            elif any(map(str.isalnum, text)):
                if spoken and start is not None and start - (spoken[-1].end or start) >= LONG_SILENCE:
                    end_sentence(spoken, ".")
                # Spelt letters are written T_V_.
                spoken.append(Word(text.replace("_", "").strip(".?"), start, end, channel=channel))
                if token.get("trunc") == "true":
                    spoken[-1] = Word(spoken[-1].text.rstrip("-") + "-", start, end, channel=channel)
        end_sentence(spoken, ".")
        words += fill_times(spoken)
    return words


def read_topics(root: Path, meeting: str) -> Topics:
    """The top-level topics; about a fifth of the meetings have none."""
    path = root / "topics" / f"{meeting}.topic.xml"
    if not path.exists():
        return ()
    ontology = nxt.load(root / "ontologies" / "default-topics.xml")
    titles = {f"default-topics.xml#id({item.get(f'{nxt.NITE}id')})": item.get("name", "") for item in ontology.iter()}
    topics = []
    for topic in nxt.load(path).findall("topic"):
        pointer = topic.find(f"{nxt.NITE}pointer")
        standard_title = "" if pointer is None else titles.get(pointer.get("href", ""), "")
        if (start := nxt.first_time(topic, root / "words")) is not None:
            topics.append((start, topic.get("other_description") or standard_title))
    return sorted(topics)


if __name__ == "__main__":
    run(main)
