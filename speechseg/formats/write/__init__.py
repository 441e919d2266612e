"""Results as files: one module per format, and the table that lists them."""

from speechseg.formats.write.options import WriteOptions
from speechseg.formats.write.output import Output
from speechseg.formats.write.writers import WRITERS, Writer, format_for, prepare, render, render_alignment

__all__ = ["WRITERS", "Output", "WriteOptions", "Writer", "format_for", "prepare", "render", "render_alignment"]
