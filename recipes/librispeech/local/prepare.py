"""prepare.py CORPUS: LibriSpeech chapters as data directories, from SET.ctm, SET.phones.ctm and audio/CHAPTER.*."""

from pathlib import Path

from steps.marked_ctms import prepare
from steps.script import run


def main(corpus: str, *_: str) -> None:
    prepare(Path(corpus), with_audio=True)


if __name__ == "__main__":
    run(main)
