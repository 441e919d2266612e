"""select_topics TOPICS DECODED OUT: the decoded recordings that have reference topics, and how many each has."""

import json
from pathlib import Path

from speechseg.files import write_text
from speechseg.formats.read import iter_lines, read_topic_table
from steps.script import run


def main(topics: str, decoded: str, out: str) -> None:
    table = read_topic_table(topics)
    lines = (f"{line}\n" for line in iter_lines(decoded) if line and json.loads(line)["recording"] in table)
    write_text(Path(out, "sentences.jsonl"), "".join(lines))
    write_text(Path(out, "counts"), "".join(f"{name} {len(rows)}\n" for name, rows in table.items()))


if __name__ == "__main__":
    run(main)
