"""From labelled transcripts to a model. docs/training.md describes it as `speechseg train`."""

from speechseg.training.corpus import Sources, read_corpus
from speechseg.training.fit import train
from speechseg.training.job import Job, run
from speechseg.training.labels import label

__all__ = ["Job", "Sources", "label", "read_corpus", "run", "train"]
