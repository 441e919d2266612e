"""Fills the cache of encoder states. It can be interrupted, and skips what is there."""

import argparse
import hashlib
import io
import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from speechseg.encoder.checkpoint import XLM_ROBERTA, Checkpoint
from speechseg.encoder.encoder import MARGIN, WINDOW, Encoder
from speechseg.files import atomic_file

PRETRAINED = replace(XLM_ROBERTA, update="")


class CachedEncoder(Encoder):
    """Keeps each text's states in a file named by its subwords."""

    def __init__(self, cache: Path, checkpoint: Checkpoint = PRETRAINED) -> None:
        super().__init__(checkpoint.folder)
        self._cache = cache / f"{checkpoint.folder.name}-{WINDOW}-{MARGIN}"

    def states(self, ids: Sequence[int]) -> NDArray[np.float16]:
        path = self._cache / f"{hashlib.sha256(np.array(ids, np.int32).tobytes()).hexdigest()[:24]}.npy"
        if not path.exists():
            np.save(saved := io.BytesIO(), super().states(ids))
            with atomic_file(path) as file:
                file.write(saved.getbuffer())
        return np.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("material", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("job", type=int, help="which share of the material to encode, from 1")
    parser.add_argument("jobs", type=int)
    job = parser.parse_args()
    encoder = CachedEncoder(job.cache)
    material = pickle.loads(job.material.read_bytes())[job.job - 1 :: job.jobs]
    for done, (_, _, passage) in enumerate(material, 1):
        encoder.encode(passage.tokens.tolist())
        if done % 50 == 0:
            print(f"encoded {done} of {len(material)} passages", flush=True)


if __name__ == "__main__":
    main()
