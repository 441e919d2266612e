"""Scores for sentence and topic boundaries."""
