"""The HTML page, which `speechseg.report` builds."""

from dataclasses import replace

from speechseg.errors import InputError
from speechseg.formats.write import jsonl
from speechseg.formats.write.options import WriteOptions
from speechseg.report.page import build_page
from speechseg.transcript import Segmentation


def render(segmentation: Segmentation, options: WriteOptions) -> str:
    reference = options.references.get(segmentation.recording)
    if options.references and reference is None:
        raise InputError("the reference has no recording of this name", segmentation.recording)
    stored = jsonl.render(segmentation, replace(options, posteriors=True))
    return build_page(segmentation, stored, reference, options.page_audio)
