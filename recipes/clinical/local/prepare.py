"""prepare.py CORPUS: each chapter without its section breaks, a sentence to a line, and its number of sections."""

from pathlib import Path

from steps.script import run, write_text

from speechseg import InputError, read

OUT = Path("data", "test")


def main(corpus: str, *_: str) -> None:
    root = Path(corpus)
    paths = sorted(root.glob("*.ref")) or sorted(root.glob("test/*.ref"))
    if not paths:
        raise InputError("holds no .ref file", root)
    (OUT / "reference").mkdir(parents=True)
    counts = []
    for path in paths:
        chapter = read(path, format="choi")
        (OUT / "reference" / path.name).symlink_to(path)
        write_text(OUT / "chapters" / f"{path.stem}.txt", "".join(f"{one.text}\n" for one in chapter.sentences))
        counts.append(f"{path.stem} {len(chapter.topics)}\n")
    write_text(OUT / "counts", "".join(counts))


if __name__ == "__main__":
    run(main)
