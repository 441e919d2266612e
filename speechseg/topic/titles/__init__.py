"""Titles and keywords for topics."""
