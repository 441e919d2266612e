"""The frame of a recipe's Python script."""

import sys
from collections.abc import Callable
from pathlib import Path

from speechseg import SpeechsegError


def run(main: Callable[..., None]) -> None:
    """Call `main` with the command line's words, and report bad input in one line."""
    try:
        main(*sys.argv[1:])
    except (SpeechsegError, OSError) as fault:
        sys.exit(f"{sys.argv[0]}: {fault}")


def write_text(path: str | Path, text: str) -> None:
    """A stage that is killed is repeated, so a file need not appear whole."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8", "backslashreplace", newline="\n")
