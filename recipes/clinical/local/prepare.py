"""prepare.py CORPUS: each chapter without its section breaks, a sentence to a line, and its number of sections."""

from pathlib import Path

from steps.script import run

from speechseg.errors import InputError
from speechseg.files import write_text
from speechseg.formats.read import ReadOptions, read_transcripts

OUT = Path("data", "test")


def main(corpus: str) -> None:
    root = Path(corpus)
    paths = sorted(root.glob("*.ref")) or sorted(root.glob("test/*.ref"))
    if not paths:
        raise InputError("holds no .ref file", root)
    (OUT / "reference").mkdir(parents=True)
    counts = []
    for path in paths:
        (chapter,) = read_transcripts(path, ReadOptions(format="choi"))
        (OUT / "reference" / path.name).symlink_to(path)
        write_text(OUT / "chapters" / f"{path.stem}.txt", "".join(f"{one.text}\n" for one in chapter.sentences))
        counts.append(f"{path.stem} {len(chapter.topics)}\n")
    write_text(OUT / "counts", "".join(counts))


if __name__ == "__main__":
    run(main)
