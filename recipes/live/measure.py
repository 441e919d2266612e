"""Live segmentation beside offline: sentence F1 against delay, and topic Pk. Prints Markdown tables."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import speechseg
from speechseg import LiveSentence, Segmentation, Segmenter, Transcript
from speechseg.live.options import DELAY, TOPIC_DELAY
from speechseg.live.topics import TopicWatcher


def bare(path: Path, count: int | None) -> list[Transcript]:
    """The first recordings of a file, without their marks."""
    return [
        replace(recording, words=tuple(replace(word, text=word.text.rstrip(".?") or "_") for word in recording.words))
        for recording in islice(speechseg.read_all(path), count)
    ]


def streamed(segmenter: Segmenter, recording: Transcript, delay: int) -> tuple[Segmentation, list[int]]:
    """The result when the words come one at a time, and how many were heard after each sentence before it came."""
    stream = segmenter.live(delay=delay)
    events = [event for word in recording.words for event in stream.feed(word)] + stream.flush()
    finals = [event for event in events if isinstance(event, LiveSentence)]
    stops = accumulate(len(event.sentence.words) for event in finals)
    result = Segmentation(recording.recording, tuple(event.sentence for event in finals))
    return result, [event.heard - stop for event, stop in zip(finals, stops, strict=True)]


def sentences(recordings: Sequence[Transcript], job: argparse.Namespace) -> None:
    segmenter, names = Segmenter(job.model, topics=False), {recording.recording for recording in recordings}
    references = [reference for reference in speechseg.read_all(job.reference) if reference.recording in names]
    print("| `--delay` | Mean wait | 95th percentile | F1 |\n|---|--:|--:|--:|")
    for delay in job.delay or [DELAY]:
        results, waits = zip(*(streamed(segmenter, recording, delay) for recording in recordings), strict=True)
        wait, f1 = np.concatenate(waits), speechseg.score(references, results).f1
        print(f"| {delay} | {wait.mean():.1f} | {np.percentile(wait, 95):.0f} | {100 * f1:.1f} |", flush=True)
    print(f"| Offline | | | {100 * speechseg.score(references, [*map(segmenter.segment, recordings)]).f1:.1f} |")


def topics(recordings: Sequence[Transcript], job: argparse.Namespace) -> None:
    """Both get the offline sentences, so that only the topics differ."""
    header, *lines = job.reference.read_text("utf8").splitlines(keepends=True)
    names = {line.partition("\t")[0] for line in lines} & {recording.recording for recording in recordings}
    offline = [speechseg.segment(each, model=job.model) for each in recordings if each.recording in names]
    rows = {"Offline": offline, "No boundary": [replace(result, topics=result.topics[:1]) for result in offline]}
    for delay in job.delay or [TOPIC_DELAY]:
        rows[f"Live, within {delay} words"] = results = []
        for result in offline:
            watcher, language = TopicWatcher(speechseg.TopicOptions(), None, delay), result.language or "en"
            found = [topic for sentence in result.sentences for topic in watcher.add(sentence, language)]
            results.append(replace(result, topics=(*found, *watcher.flush(language))))
    print("| | Pk | Topics |\n|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        reference = Path(scratch) / "topics.tsv"
        reference.write_text(header + "".join(line for line in lines if line.partition("\t")[0] in names), "utf8")
        for name, results in rows.items():
            pk = speechseg.score_topics(reference, results).pk
            print(f"| {name} | {pk:.3f} | {sum(len(result.topics) for result in results)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("sentences", "topics"))
    parser.add_argument("words", type=Path, help="timed words, such as a CTM")
    parser.add_argument("reference", type=Path, help="punctuated transcripts, or a topic TSV")
    parser.add_argument("--delay", type=int, action="append", help="in words; repeat it for a row each")
    parser.add_argument("--recordings", type=int, help="use only the first so many")
    parser.add_argument("--model")
    job = parser.parse_args()
    {"sentences": sentences, "topics": topics}[job.what](bare(job.words, job.recordings), job)
