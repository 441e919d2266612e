"""Generative sequence models, in which a sentence end is an event hidden between words (§1.2.1)."""
