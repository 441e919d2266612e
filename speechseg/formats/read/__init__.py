"""Transcripts from the files that people have. docs/formats.md describes each format."""

from speechseg.formats.read.inputs import files_of, find_inputs, read_each, read_transcripts
from speechseg.formats.read.options import ReadOptions
from speechseg.formats.read.rttm import Unit, read_units
from speechseg.formats.read.side_tables import read_counts, read_topic_table, read_uem
from speechseg.formats.read.source import iter_lines, read_text
from speechseg.formats.read.table import READERS

__all__ = [
    "READERS",
    "ReadOptions",
    "Unit",
    "files_of",
    "find_inputs",
    "iter_lines",
    "read_counts",
    "read_each",
    "read_text",
    "read_topic_table",
    "read_transcripts",
    "read_uem",
    "read_units",
]
