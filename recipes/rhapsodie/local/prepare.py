"""prepare.py CORPUS: Rhapsodie's recordings as data directories, from SET.ctm."""

from pathlib import Path

from steps.marked_ctms import prepare
from steps.script import run


def main(corpus: str, *_: str) -> None:
    prepare(Path(corpus), with_audio=False)


if __name__ == "__main__":
    run(main)
