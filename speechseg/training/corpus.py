"""Reading a training or dev set: its transcripts, with their audio, references and topics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from speechseg.errors import InputError
from speechseg.formats.read import ReadOptions, read_transcripts
from speechseg.language import evident_language
from speechseg.prosody.track import Track
from speechseg.render.sentences import build_sentences, in_order
from speechseg.sentence.method import STATEMENT, Example
from speechseg.topic import TopicDocument
from speechseg.training.labels import Ends, label
from speechseg.transcript import Topic, Transcript

# A recording this long with no sentence end is unlabelled, and would teach that sentences never end.
LONGEST_UNLABELLED = 300
NO_ENDS = {
    "marks": "no sentence ends: no word has a final mark such as . or ?; --ends utterances takes them from utterances",
    "utterances": "no sentence ends: the words are not divided into utterances",
    "stated": "no sentence ends: there are no RTTM SU rows or CoNLL-U sentences",
}


@dataclass(frozen=True)
class SideInputs:
    """What goes with the transcripts."""

    read: ReadOptions = field(default_factory=ReadOptions)
    ends: Ends = "marks"
    language: str | None = None
    audio: Path | None = None
    listen: bool = True
    """False to leave all audio unread, even that which a `wav.scp` names."""
    run_pipes: bool = False
    jobs: int = 1
    references: Mapping[str, Transcript] | None = None
    """By recording, where the transcripts are a recogniser's output."""
    topics: Mapping[str, Sequence[tuple[float, str]]] = field(default_factory=dict)
    """Each recording's topics, as start and title."""


@dataclass
class Corpus:
    examples: list[Example] = field(default_factory=list)
    documents: list[TopicDocument] = field(default_factory=list)
    """The recordings that have topics."""
    languages: Counter[str | None] = field(default_factory=Counter)
    """The words in each language that is stated or evident; None for the rest, which may be English."""
    warnings: list[str] = field(default_factory=list)

    @property
    def language(self) -> str | None:
        """That of most of the words."""
        return self.languages.most_common(1)[0][0] if self.languages else None

    def examples_in(self, language: str) -> list[Example]:
        """The examples as `segment` would see them: in the model's language, unless they state another."""
        return [replace(one, gaps=replace(one.gaps, language=one.gaps.language or language)) for one in self.examples]


def named_transcripts(paths: Sequence[Path], options: ReadOptions) -> Iterator[Transcript]:
    """The recordings of all the paths, no two of which may share a name."""
    sources: dict[str, str | None] = {}
    for path in paths:
        for transcript in read_transcripts(path, options):
            if transcript.recording in sources:
                cause = f"the recording {transcript.recording} is also in {sources[transcript.recording]}"
                raise InputError(cause, transcript.source or path)
            sources[transcript.recording] = transcript.source
            yield transcript


def read_corpus(
    paths: Sequence[Path], sources: SideInputs, advance: Callable[[], None] = lambda: None, no_ends: str | None = None
) -> Corpus:
    """Every recording that has sentence ends, as examples.

    `advance` is called after each. `no_ends` is what to say if none has any, where the usual advice does not apply.
    """
    corpus, words = Corpus(), 0
    for transcript in named_transcripts(paths, sources.read):
        _add(corpus, transcript, sources)
        words += len(transcript.words)
        advance()
    if not any(example.labels[:-1].any() for example in corpus.examples):
        cause = no_ends or NO_ENDS[sources.ends]
        if not words:
            cause = "holds no words"
        elif len(corpus.examples) > 1 and all(example.labels[-1] for example in corpus.examples):
            cause = "no sentence ends between words: each recording is one sentence; train on whole recordings"
        elif sources.references is not None:
            cause = f"its reference gives {cause}"
        elif sources.ends == "marks" and not no_ends and (paths[0] / "text").is_file():
            cause += f", and --reference {paths[0] / 'text'} from the marks in that file"
        raise InputError(cause, ", ".join(map(str, paths)))
    return corpus


def _add(corpus: Corpus, transcript: Transcript, sources: SideInputs) -> None:
    name, where = transcript.recording, transcript.source or transcript.recording
    corpus.warnings += [text if text.startswith(where) else f"{where}: {text}" for text in transcript.warnings]
    if not transcript.words:
        return
    transcript = replace(transcript, language=sources.language or transcript.language)
    language = transcript.language or evident_language(transcript.words)
    reference = None if sources.references is None else sources.references.get(name)
    if sources.references is not None and reference is None:
        raise InputError(f"there is no reference for the recording {name}", where)
    tracks = _tracks(corpus, transcript, sources)
    examples = label(transcript, sources.ends, language, tracks, reference)
    if len(transcript.words) > LONGEST_UNLABELLED and not any(example.labels[:-1].any() for example in examples):
        corpus.warnings.append(f"{where}: {name} has no sentence ends, and was left out")
        return
    if sources.ends == "utterances" and 2 * sum(word.estimated for word in transcript.words) > len(transcript.words):
        corpus.warnings.append(
            "word times that are spread over utterances give the utterances' ends away; "
            "run `speechseg align` first, or train with --without pause,duration,turns"
        )
    corpus.examples += examples
    corpus.languages[language] += len(transcript.words)
    if name in sources.topics:
        corpus.documents.append(_document(transcript, examples, sources.topics[name], tracks))


def _tracks(corpus: Corpus, transcript: Transcript, sources: SideInputs) -> Mapping[str | None, Track] | None:
    if not sources.listen or (sources.audio is None and not transcript.audio):
        return None
    from speechseg.audio import usable_audio
    from speechseg.prosody.measure import measure

    name = transcript.recording
    if not transcript.timed:
        corpus.warnings.append(f"{name}: its audio was not used, as it has no word times; `speechseg align` adds them")
        return None
    links, warnings = usable_audio(transcript, sources.audio, sources.run_pipes)
    measured = measure(transcript, links, sources.jobs) if links else None
    corpus.warnings += [*warnings, *(measured.warnings if measured else ())]
    return measured.tracks if measured else None


def _document(
    transcript: Transcript,
    examples: Sequence[Example],
    topics: Sequence[tuple[float, str]],
    tracks: Mapping[str | None, Track] | None,
) -> TopicDocument:
    if not transcript.timed:
        raise InputError(f"the topics of {transcript.recording} are given by time, and it has none", transcript.source)
    channels = []
    for example in examples:
        labels = np.append(example.labels[:-1], max(example.labels[-1], STATEMENT))
        channels.append(build_sentences(example.gaps.words, (np.flatnonzero(labels) + 1).tolist(), labels))
    return TopicDocument(
        transcript.recording,
        in_order(transcript.words, channels),
        language=transcript.language,
        tracks=tracks,
        topics=[Topic(0, title, start) for start, title in topics],
    )
