"""Google Speech-to-Text, v1 and v2: `results[].alternatives[0].words[]`, with times such as "12.600s"."""

from collections.abc import Iterator

from speechseg.formats.read.assembly.assemble import Result, assemble, flatten
from speechseg.formats.read.assembly.draft import Utterance, WordDraft
from speechseg.formats.read.assembly.words import text_drafts
from speechseg.formats.read.parsing.fields import language_code
from speechseg.formats.read.parsing.json_node import Node
from speechseg.formats.read.readers.json_dialects.entries import only, stripped


def matches(node: Node) -> bool:
    results = node.get("results")
    return results.value == [] or any(results.at(index).has("alternatives") for index in range(5))


def read(nodes: list[Node], name: str) -> Iterator[Result]:
    results = only(nodes).get("results")
    channels: dict[str | None, list[Utterance]] = {}
    for result in results.objects():
        channel = _tag(result.get("channelTag", "channel_tag"))
        earlier = channels.setdefault(channel, [])
        best = result.get("alternatives").at(0)
        if words := stripped([_word(word, channel) for word in best.get("words").objects()]):
            # With diarisation the last result repeats every word, now with its speaker.
            if any(word.speaker for word in words):
                for utterances in (earlier, *(() if channel else channels.values())):
                    if utterances and utterances[0].words[0].start == words[0].start:
                        utterances.clear()
            earlier.append(Utterance(words))
        elif words := text_drafts(best.get("transcript").text(), channel=channel):
            end = _time(result.get("resultEndTime", "resultEndOffset", "result_end_time", "result_end_offset"))
            start = None if end is None else (earlier and earlier[-1].end) or 0.0
            earlier.append(Utterance(words, start, end))
    language = language_code(results.at(0).get("languageCode", "language_code").text())
    yield assemble(name, flatten(each for same in channels.values() for each in same), language=language)


def _word(node: Node, channel: str | None) -> WordDraft:
    start = _time(node.get("startTime", "startOffset", "start_time", "start_offset"))
    end = _time(node.get("endTime", "endOffset", "end_time", "end_offset"))
    speaker = node.get("speakerLabel", "speaker_label").label() or _tag(node.get("speakerTag", "speaker_tag"))
    # Protocol buffers leave out a zero, and write one for a confidence that was not asked for.
    start = 0.0 if start is None and end is not None else start
    return WordDraft(node.get("word").word(), start, end, speaker, channel, node.get("confidence").number() or None)


def _tag(node: Node) -> str | None:
    """Tags count from 1, and 0 means that none was set."""
    return None if (label := node.label()) == "0" else label


def _time(node: Node) -> float | None:
    if node.is_object:
        fraction = node.get("nanos").time(10**9) or node.get("microseconds").time(10**6)
        return round((node.get("seconds").time() or 0.0) + (fraction or 0.0), 6)
    return node.time()
