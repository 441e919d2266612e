"""Timed sentences and titled topics from a recogniser's words and the audio."""

__version__ = "0.1.0"
