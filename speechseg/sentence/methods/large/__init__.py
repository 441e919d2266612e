"""A small network on the frozen middle layers of a pretrained multilingual encoder."""

from speechseg.sentence.methods.large.method import Large

__all__ = ["Large"]
