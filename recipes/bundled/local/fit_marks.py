"""Learns the default weights of `--marks hint` on the dev sets of Earnings-21 and of the poetry readings."""

import argparse
import json
from pathlib import Path

from steps import held_out

from speechseg import load_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "data", "output"):
        parser.add_argument(name, type=Path)
    job = parser.parse_args()
    groups = {name: held_out.examples(job.data / "corpora", name, "dev") for name in held_out.PUNCTUATING}
    # Some users' files keep the recogniser's commas and some do not, so every other call has them.
    for name in groups.keys() & held_out.RECOGNISERS:
        printed = job.data / "earnings21_output" / name
        groups[name][::2] = [held_out.with_commas(call, printed) for call in groups[name][::2]]
    job.output.write_text(json.dumps(held_out.mark_weights(load_model(job.model), groups), indent=1) + "\n", "utf8")


if __name__ == "__main__":
    main()
