"""A small bidirectional LSTM over words and timing, with a correction from the audio. It runs on numpy alone."""

from speechseg.sentence.methods.neural.method import Neural

__all__ = ["Neural"]
