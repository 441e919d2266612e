"""From labelled transcripts to a model. docs/training.md describes it as `speechseg train`."""
