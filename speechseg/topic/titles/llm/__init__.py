"""Titles and summaries from a large language model of the user's own."""
