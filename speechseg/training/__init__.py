"""From labelled transcripts to a model. docs/training.md describes it as `speechseg train`."""

from speechseg.training.corpus import SideInputs, read_corpus
from speechseg.training.fit import train
from speechseg.training.labels import label
from speechseg.training.run import TrainingRun, run

__all__ = ["SideInputs", "TrainingRun", "label", "read_corpus", "run", "train"]
