"""The Python API: read, segment, write. Nothing here prints; warnings are in `Segmentation.warnings`."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from speechseg.errors import InputError, UsageError
from speechseg.files import Inputs, StrPath
from speechseg.formats.read import ReadOptions, from_object, read_transcripts
from speechseg.formats.write import Output, WriteOptions
from speechseg.language import language_code
from speechseg.models import Model, load_model
from speechseg.pipeline import AudioInput, Settings, find_sentences, finish
from speechseg.sentence.decode.decoder import MarkUse, SentenceOptions
from speechseg.topic import TopicOptions
from speechseg.transcript import Segmentation, Transcript, check_words

Words = Transcript | Segmentation | os.PathLike[str] | str | Mapping[str, Any] | Iterable[Any]
_FILE_NAME = re.compile(r"\S+\.(ctm|stm|rttm|jsonl?|txt|[ct]sv|srt|sbv|vtt|textgrid|nlp|conllu|gz)", re.IGNORECASE)


class ReadKeywords(TypedDict, total=False):
    format: str | None
    encoding: str | None
    phones: StrPath | None
    speakers: StrPath | None
    segments: StrPath | None
    word_symbols: StrPath | None
    phone_symbols: StrPath | None
    line_sentences: bool


class SegmenterKeywords(TypedDict, total=False):
    model: StrPath | None
    marks: MarkUse
    language: str | None
    sentence_length: float
    threshold: float | None
    max_duration: float | None
    max_chars: int | None
    topics: bool | TopicOptions
    run_pipes: bool


class WriteKeywords(TypedDict, total=False):
    posteriors: bool
    line_chars: int
    cue_lines: int
    cue_seconds: float
    cue_chars: int | None
    page_audio: Literal["embed", "link", "none"]
    references: Mapping[str, Transcript]


def read_all(path: StrPath, **options: Unpack[ReadKeywords]) -> Iterator[Transcript]:
    """The recordings in a file, a folder or a Kaldi data directory, one at a time. The format is detected."""
    values: dict[str, Any] = dict(options)
    for name in ("phones", "speakers", "segments", "word_symbols", "phone_symbols"):
        if values.get(name) is not None:
            values[name] = Path(values[name])
    return read_transcripts(Path(path), ReadOptions(**values))


def read(path: StrPath, **options: Unpack[ReadKeywords]) -> Transcript:
    """The one recording in a file. The format is detected."""
    found = list(islice(read_all(path, **options), 2))
    if len(found) != 1:
        raise InputError("it holds several recordings; use read_all" if found else "it holds no recording", path)
    return found[0]


class Segmenter:
    """Loads a model once and segments any number of recordings. Threads may share it.

    `model` is a directory from `speechseg train`, or None for the bundled English model. The other arguments are
    the flags of `speechseg segment`; `topics` is False for none, or a `TopicOptions`.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        marks: MarkUse = "keep",
        language: str | None = None,
        sentence_length: float = 1.0,
        threshold: float | None = None,
        max_duration: float | None = None,
        max_chars: int | None = None,
        topics: bool | TopicOptions = True,
        run_pipes: bool = False,
    ) -> None:
        self._settings = Settings(
            SentenceOptions(marks, threshold, sentence_length, max_duration, max_chars),
            _topic_options(topics),
            language and language_code(language),
            run_pipes,
        )
        self._model = _bundled_model() if model is None else load_model(Path(model))

    def segment(self, words: Words, audio: AudioInput | None = None, *, num_topics: int | None = None) -> Segmentation:
        """The sentences and topics of one recording.

        `words` is a Transcript, a `pathlib.Path` to read, a recogniser's result such as Whisper's, a list of words
        (Word records, dicts, `(text, start, end)` tuples or strings), or running text. `audio` is a file, a folder
        that holds RECORDING.*, or `(samples, rate)`. Without `num_topics` the model chooses how many there are.
        """
        return self._run(self._settings, words, audio, num_topics)

    def topics(self, words: Words, audio: AudioInput | None = None, *, num_topics: int | None = None) -> Segmentation:
        """The topics of one recording, over the sentences that it already has."""
        own = self._settings
        settings = Settings(None, own.topics or TopicOptions(), own.language, own.run_pipes)
        return self._run(settings, words, audio, num_topics)

    def _run(self, settings: Settings, words: Words, audio: AudioInput | None, count: int | None) -> Segmentation:
        if count is not None and (settings.topics is None or not isinstance(count, Integral) or count < 1):
            raise UsageError(f"num_topics is {count!r}, but must be a whole number from 1, and topics must be on")
        if not (audio is None or isinstance(audio, str | os.PathLike) or _is_samples_and_rate(audio)):
            raise UsageError("audio must be a path, or samples with their rate, as in (samples, 16000)")
        transcript = _transcript(words, line_sentences=settings.sentences is None)
        return finish(
            find_sentences(transcript, self._model, settings, audio, count and int(count)), self._model, settings
        )


def _is_samples_and_rate(audio: object) -> bool:
    return isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real)


def _topic_options(topics: bool | TopicOptions) -> TopicOptions | None:
    if isinstance(topics, TopicOptions):
        return topics
    if not isinstance(topics, bool):
        raise UsageError(f"topics is {topics!r}, but must be True, False or a TopicOptions; a count is num_topics")
    return TopicOptions() if topics else None


@cache
def _bundled_model() -> Model:
    return load_model(None)


def _transcript(words: Words, line_sentences: bool) -> Transcript:
    if isinstance(words, Transcript):
        check_words(words)
        return words
    if isinstance(words, os.PathLike):
        return read(words, line_sentences=line_sentences)
    if isinstance(words, Segmentation):
        own = tuple(word for sentence in words.sentences for word in sentence.words)
        return Transcript(words.recording, own, (), words.language, words.source, words.audio, words.sentences)
    # Text never opens a file, so a service can pass on what its users send.
    if isinstance(words, str) and _FILE_NAME.fullmatch(words):
        raise UsageError(f'a string is taken as text, not as a file name; pass speechseg.read("{words}")')
    return from_object(words)


def segment(
    words: Words,
    audio: AudioInput | None = None,
    *,
    num_topics: int | None = None,
    **options: Unpack[SegmenterKeywords],
) -> Segmentation:
    """`Segmenter(**options).segment(words, audio, num_topics=num_topics)`. The bundled model is loaded only once."""
    return Segmenter(**options).segment(words, audio, num_topics=num_topics)


def write(
    results: Segmentation | Iterable[Segmentation],
    path: StrPath | None = None,
    format: str | None = None,
    **options: Unpack[WriteKeywords],
) -> None:
    """Write to a file, whole or not at all; to a folder, a file per recording; or, with no path, to standard output.

    The extension picks the format unless `format` does. A result is never written over its own transcript or audio.
    """
    with Output(path, format, WriteOptions(**options)) as output:
        for result in [results] if isinstance(results, Segmentation | Transcript) else results:
            if not isinstance(result, Segmentation):
                raise UsageError(f"write takes what segment returns, and then the path; got {type(result).__name__}")
            if target := output.path_for(result.recording) or output.path:
                Inputs(filter(None, [result.source, *(link.location for link in result.audio)])).refuse(target)
            output.add(result)
