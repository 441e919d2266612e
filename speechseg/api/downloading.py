"""The one call that fetches a sentence model."""

from collections.abc import Callable
from pathlib import Path

from speechseg.encoder import XLM_ROBERTA
from speechseg.encoder.download import download_encoder
from speechseg.errors import UsageError
from speechseg.files import StrPath


def download(name: str = "large", source: StrPath | None = None, progress: Callable[[str], None] | None = None) -> Path:
    """Fetch the large model's encoder into the user's cache, and return its folder there.

    `source` is a folder with the encoder's files from the Hugging Face hub, for a machine with no network.
    """
    if name != "large":
        raise UsageError(f'there is no model "{name}" to download; the only one is large')
    return download_encoder(XLM_ROBERTA, None if source is None else Path(source), progress or (lambda _: None))
