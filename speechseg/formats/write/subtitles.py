"""SRT and WebVTT."""

import html
import re

from speechseg.display import names_speakers, plain
from speechseg.formats.write.captions import DASH, make_cues
from speechseg.formats.write.options import WriteOptions
from speechseg.transcript import Segmentation

# SRT has no escapes, so an invisible word joiner breaks up whatever a player would take for a tag, an entity,
# a style override or a time line.
_SRT_MARKUP = re.compile(r"[<{\\]|&(?=#?\w+;)|--(?=>)")


def render_srt(segmentation: Segmentation, options: WriteOptions) -> str:
    blocks = []
    for number, cue in enumerate(make_cues(segmentation.sentences, options), 1):
        lines = [DASH * cue.shared + _SRT_MARKUP.sub("\\g<0>\u2060", line.text) for line in cue.lines]
        text = _with_visible_braces("\n".join(lines))
        blocks.append(f"{number}\n{_time(cue.start, ',')} --> {_time(cue.end, ',')}\n{text}\n\n")
    return "".join(blocks)


def _with_visible_braces(text: str) -> str:
    """Players built on libass hide all from an opening brace to a closing one, so such a cue gets look-alikes."""
    return text.replace("{", "❴").replace("}", "\u2060❵") if "}" in text.partition("{")[2] else text


def render_vtt(segmentation: Segmentation, options: WriteOptions) -> str:
    """Speakers go in voice tags, which players do not display."""
    named = names_speakers(segmentation.sentences)
    blocks = ["WEBVTT\n\n"]
    for cue in make_cues(segmentation.sentences, options):
        turns = [(line.speaker, DASH + line.text) for line in cue.lines]
        if not cue.shared:
            turns = [(cue.lines[0].speaker, "\n".join(line.text for line in cue.lines))]
        lines = [
            f"<v {_escaped(plain(speaker))}>{_escaped(text)}</v>" if named and speaker else _escaped(text)
            for speaker, text in turns
        ]
        blocks.append("\n".join([f"{_time(cue.start, '.')} --> {_time(cue.end, '.')}", *lines, "", ""]))
    return "".join(blocks)


def _escaped(text: str) -> str:
    """Players built on FFmpeg also obey style overrides and backslash codes, which WebVTT has no escape for."""
    return re.sub(r"\\|{(?=\\)", "\\g<0>\u2060", html.escape(text, quote=False))


def _time(time: int, point: str) -> str:
    minutes, second = divmod(time // 1000, 60)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{second:02d}{point}{time % 1000:03d}"
