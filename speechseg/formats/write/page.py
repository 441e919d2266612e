"""The HTML page, which `speechseg.report` builds."""

from speechseg.errors import InputError
from speechseg.formats.write.options import WriteOptions
from speechseg.report.page import build_page
from speechseg.transcript import Segmentation


def render(segmentation: Segmentation, options: WriteOptions) -> str:
    reference = options.references.get(segmentation.recording)
    if options.references and reference is None:
        raise InputError("the reference has no recording of this name", segmentation.recording)
    return build_page(segmentation, reference, options.page_audio)
