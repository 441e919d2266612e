"""A small network on the middle layers of a pretrained encoder: one for English, and one for the other languages."""

from speechseg.sentence.methods.large.branch import Branch
from speechseg.sentence.methods.large.method import ENGLISH, GENERAL, Large

__all__ = ["ENGLISH", "GENERAL", "Branch", "Large"]
