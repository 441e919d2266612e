"""The frame of a recipe's Python script."""

import sys
from collections.abc import Callable

from speechseg.errors import SpeechsegError


def run(main: Callable[..., None]) -> None:
    """Call `main` with the command line's words, and report bad input in one line."""
    try:
        main(*sys.argv[1:])
    except (SpeechsegError, OSError) as fault:
        sys.exit(f"{sys.argv[0]}: {fault}")
