"""select_topics TOPICS DECODED OUT: the decoded recordings that have reference topics, and how many each has."""

import json
from pathlib import Path

from steps.script import run, write_text
from steps.user_files import read_topic_table


def main(topics: str, decoded: str, out: str) -> None:
    table = read_topic_table(topics)
    with Path(decoded).open(encoding="utf-8") as results:
        lines = [line for line in results if json.loads(line)["recording"] in table]
    write_text(Path(out, "sentences.jsonl"), "".join(lines))
    write_text(Path(out, "counts"), "".join(f"{name} {len(rows)}\n" for name, rows in table.items()))


if __name__ == "__main__":
    run(main)
