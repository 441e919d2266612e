"""label_words DATA SOURCE ENDS OUT: put the sentence ends of a data directory's text on timed words.

SOURCE is "corpus" (the directory's own CTM), "segments" (words spread over their utterances), or a folder with
SET.ctm and perhaps SET.phones.ctm, or with SET/*.TextGrid. The timed words need not be the text's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from speechseg import InputError, Transcript, Word, extract_features, read_all
from steps.datadir import ctm_rows, phone_rows, read_tables, recording_of
from steps.script import run, write_text

_MARKS = ("", ".", "?")
_NOMINAL_WORD_SECONDS = 0.4


def main(data: str, source: str, ends: str, out: str) -> None:
    folder = Path(data)
    references = {one.recording: one for one in read_all(folder / "text")}
    timed = references if source == "segments" else _read_timed(folder, source)
    # Where each utterance has a speaker of its own, as Kaldi advises if they are unknown, a label marks its end.
    speakers = read_tables(folder).get("utt2spk", {})
    has_speakers = source != "segments" and len(set(speakers.values())) < len(speakers)
    marked, bare, phones, inner_ends = [], [], [], 0
    for name, reference in references.items():
        if name not in timed and reference.words:
            raise InputError(f"no word times were found for the recording {name}", source)
        heard = replace(timed.get(name, reference), audio=(), phones=())
        true, ours = ({(label or "").lower() for label in side.channels()} for side in (reference, heard))
        if true != ours and not len(true) == len(ours) == 1:
            raise InputError(f"the timed words of {name} are not on the channels that its text has", source)
        for channel in extract_features(heard, labels=True, ends=ends, reference=reference).channels:
            words, labels = channel.gaps.words, channel.labels
            keep_speakers = has_speakers and len({word.speaker for word in words}) > 1
            plain = list(_plain(words, channel.gaps.tokens, keep_speakers))
            bare.append(ctm_rows(name, plain))
            marked.append(
                ctm_rows(name, (replace(w, text=w.text + _MARKS[n]) for w, n in zip(plain, labels, strict=True)))
            )
            inner_ends += np.count_nonzero(labels[:-1])
        phones.append(phone_rows(name, timed.get(name, reference).phones))
    if not inner_ends:
        raise InputError("has no sentence end inside a recording; --ends utterances uses its segments", folder / "text")
    for file, rows in (("marked.ctm", marked), ("bare.ctm", bare), ("phones.ctm", phones)):
        if any(rows):
            write_text(Path(out, file), "".join(rows))


def _plain(words: Sequence[Word], tokens: Sequence[str], keep_speakers: bool) -> Iterator[Word]:
    """Words as a recogniser gives them, with no case or mark from which a sentence end could be guessed."""
    for place, word in enumerate(words):
        if word.start is None:
            word = replace(word, start=place * _NOMINAL_WORD_SECONDS, end=(place + 1) * _NOMINAL_WORD_SECONDS)
        text = word.text if word.text.startswith("'") and word.text[-1].isalpha() else tokens[place]
        yield Word(text.lower(), word.start, word.end, word.speaker if keep_speakers else None, word.channel)


def _read_timed(data: Path, source: str) -> dict[str, Transcript]:
    words, phones = data / "ctm", data / "phones.ctm"
    if source != "corpus":
        words, phones = Path(source, f"{data.name}.ctm"), Path(source, f"{data.name}.phones.ctm")
        if not words.exists() and Path(source, data.name).is_dir():
            return _read_textgrids(data, Path(source, data.name))
    segments = data / "segments"
    found = read_all(
        words, phones=phones if phones.exists() else None, segments=segments if segments.exists() else None
    )
    return {one.recording: one for one in found}


def _read_textgrids(data: Path, folder: Path) -> dict[str, Transcript]:
    """The Montreal Forced Aligner writes a TextGrid for each audio file, which may be one channel of a recording."""
    tables = read_tables(data)
    recordings, sides = recording_of(tables), tables.get("reco2file_and_channel", {})
    timed: dict[str, Transcript] = {}
    for grid in (one for path in sorted(folder.rglob("*.TextGrid")) for one in read_all(path)):
        name = recordings.get(grid.recording, grid.recording)
        channel = sides[grid.recording].split()[1] if grid.recording in sides else None
        before = timed.get(name, Transcript(name))
        words = before.words + tuple(replace(word, channel=channel) for word in grid.words)
        timed[name] = Transcript(name, words, before.phones + tuple(replace(p, channel=channel) for p in grid.phones))
    return timed


if __name__ == "__main__":
    run(main)
