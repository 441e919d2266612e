"""`speechseg download`: fetch the large model."""

from pathlib import Path
from typing import Annotated

import typer

from speechseg.cli import messages


def command(
    name: Annotated[str, typer.Argument(metavar="large", help="The model.", show_default=False)],
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the hub's files from DIR/ENCODER, and use no network."),
    ] = None,
) -> None:
    """Fetch the large model's two encoders from the Hugging Face hub.

    It downloads 1.6 GB, and keeps 400 MB in $SPEECHSEG_CACHE or the user's cache folder.
    """
    from speechseg.api.downloading import download

    download(name, source, messages.say)
