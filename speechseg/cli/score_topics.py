"""What `score topics` takes from its files: each side's topics, and the units to count in."""

from pathlib import Path
from typing import cast

from speechseg.cli import messages
from speechseg.cli.score_inputs import match_recordings, read_side
from speechseg.errors import InputError
from speechseg.evaluation.topics import TopicScore, Unit, score_topics
from speechseg.formats.read import ReadOptions, iter_lines, read_topic_table
from speechseg.transcript import Topic, Transcript


class TopicJob:
    """A reference, and the axis on which every hypothesis is scored against it."""

    def __init__(
        self,
        reference: Path,
        hypothesis: Path,
        transcript: Path | None,
        unit: str | None,
        window: float | None,
        encoding: str | None,
    ) -> None:
        self._path, self._window, self._options = reference, window, ReadOptions(encoding=encoding)
        self._reference = self._read(reference)
        found = self._read_matched(hypothesis)
        has_sentences = all(one.sentences for one in self._reference.values())
        if transcript:
            self._axes = self._read_axes(transcript)
        else:
            self._axes = self._reference if has_sentences else found
        has_words = any(axis.words for axis in self._axes.values())
        # Counting a hypothesis's own sentences would give each system another axis, so that is never the default.
        default = "sentences" if has_sentences and not transcript else "words" if has_words else "seconds"
        self.unit = cast(Unit, unit or default)
        if not has_words and self.unit != "seconds" and not has_sentences:
            raise InputError(f"topic tables hold no {self.unit}; give the words with --transcript", reference)
        self.scores = self._score(found)
        if not has_words and self.unit == "seconds":
            messages.warn("the last topic is taken to be of mean length; --transcript gives its end", str(reference))
        self.settings = {
            "reference": str(reference),
            "hypothesis": str(hypothesis),
            "units_from": str(transcript or (reference if has_sentences or not has_words else hypothesis)),
            "window": window or "half the mean reference topic",
        }

    def score(self, hypothesis: Path) -> dict[str, TopicScore]:
        return self._score(self._read_matched(hypothesis))

    def _score(self, found: dict[str, Transcript]) -> dict[str, TopicScore]:
        return {
            name: score_topics(true, found[name], self._axes[name], self.unit, self._window)
            for name, true in self._reference.items()
        }

    def _read_matched(self, path: Path) -> dict[str, Transcript]:
        return match_recordings(self._reference, self._path, self._read(path), path)

    def _read_axes(self, path: Path) -> dict[str, Transcript]:
        """A transcript is not a side, so it may hold more recordings than are scored."""
        every = read_side(path, self._options)
        wanted = {name: one for name, one in every.items() if name in self._reference}
        return match_recordings(self._reference, self._path, wanted or every, path)

    def _read(self, path: Path) -> dict[str, Transcript]:
        if self._is_table(path):
            tables = read_topic_table(path).items()
            if not tables:
                raise InputError("lists no topics", path)
            return {
                name: Transcript(name, topics=tuple(Topic(0, title, start) for start, title in rows), source=str(path))
                for name, rows in tables
            }
        recordings = read_side(path, self._options)
        for name, transcript in recordings.items():
            if not transcript.topics:
                cause = f"holds no topics for {name}; expected a Choi file, a topic TSV or JSON Lines with topics"
                raise InputError(cause, transcript.source or path)
        return recordings

    def _is_table(self, path: Path) -> bool:
        if ".tsv" in [suffix.lower() for suffix in path.suffixes]:
            return True
        if not path.is_file():
            return False
        first = next(filter(str.strip, iter_lines(path, self._options.encoding)), "")
        return {"recording", "start"} <= set(first.lower().split("\t"))
