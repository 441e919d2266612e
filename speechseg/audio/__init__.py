"""Finding a recording's audio, matching it to the transcript's channels, and decoding it a block at a time."""

from speechseg.audio.channels import Audio, Feed, open_feeds
from speechseg.audio.find import find_audio, usable_audio
from speechseg.audio.source import AudioSource, Stream

__all__ = ["Audio", "AudioSource", "Feed", "Stream", "find_audio", "open_feeds", "usable_audio"]
