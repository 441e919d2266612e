"""Fine-tunes the encoder together with a trained head, in one pass over the material.

Any number of jobs may run at once, and start or stop at any time. Each takes the next block of passages, and applies
its gradients to the weights in one state file, under a lock.
"""

import argparse
import pickle
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from huggingface_hub import hf_hub_download
from torch import nn
from torch_encoder import TunableEncoder
from train import voices

from speechseg.encoder import Encoding
from speechseg.encoder.weights import pretrained_weights
from speechseg.models import load_model
from speechseg.sentence.methods.large import Large
from speechseg.sentence.methods.large.train.loop import Material, Stretch, gather
from speechseg.sentence.methods.large.train.torch_head import Head, HeadLearner
from speechseg.sentence.methods.neural.train.loop import WINDOW, Windows
from speechseg.sentence.methods.neural.train.passage import Passage
from speechseg.sentence.methods.neural.train.torch_muon import Muon
from speechseg.sentence.methods.neural.train.torch_network import MUON_MATRICES, tagging_loss

RANK, FROZEN_LAYERS = 16, 2
BLOCK_PASSAGES, BATCH_WINDOWS, WINDOWS_AT_ONCE = 24, 8, 4
UPDATE_RATE, HEAD_RATE, VECTOR_RATE = 4e-4, 3e-4, 2e-4
WARM_STEPS, FALLING_SHARE = 30, 0.6
# Pauses give many ends away, and leave the encoder less to learn from.
VOICED_SHARE, UNTIMED_SHARE = 0.25, 0.35
# The encoder has no positions beyond this, and a window of words can be any number of subwords.
LONGEST_WINDOW = 500


class Tuner(nn.Module):
    """The encoder and the head of a large model that has no update yet, with their optimisers."""

    def __init__(self, method: Large) -> None:
        super().__init__()
        head, checkpoint, self.tokenizer = method.head, method.checkpoint, method.encoder
        files = {
            name: Path(hf_hub_download(checkpoint.repository, name, revision=checkpoint.revision))
            for name in checkpoint.sha256
        }
        self.encoder = TunableEncoder(pretrained_weights(checkpoint, files), RANK, FROZEN_LAYERS)
        # Nothing is read twice, so there is no dropout.
        self.head = Head(len(head.weights["state_mean"])).eval()
        self.head.load_state_dict({name: torch.tensor(values) for name, values in head.weights.items()})
        named = dict(self.named_parameters())
        updates = [named.pop(name) for name in list(named) if name.endswith((".up", ".down"))]
        matrices = [named.pop(name) for name in list(named) if name.removeprefix("head.").startswith(MUON_MATRICES)]
        self.optimisers = [
            (UPDATE_RATE, Muon(updates, 0.0)),
            (HEAD_RATE, Muon(matrices, 0.0)),
            (VECTOR_RATE, torch.optim.Adam(named.values(), betas=(0.9, 0.99))),
        ]
        self.counts = {"steps": 0, "blocks": 0}

    def split(self, passages: Sequence[Passage]) -> tuple[list[Stretch], np.ndarray]:
        """As `gather`, with the subwords' numbers in place of their states."""
        subwords = (self.tokenizer.subwords(passage.tokens.tolist()) for passage in passages)
        return gather(zip(passages, (Encoding(np.array(ids), spans) for ids, spans in subwords), strict=True))

    def forward(self, ids: np.ndarray, places: np.ndarray, inputs: np.ndarray) -> torch.Tensor:
        """Each window is encoded by itself. `places` are rows of `ids`, with the axes (step, window, ...)."""
        rows, windows, done = places[..., :2].copy(), [], 0
        opening, closing = self.tokenizer.edges
        for own in rows.swapaxes(0, 1):
            first = own.min()
            own.clip(max=first + LONGEST_WINDOW - 1, out=own)
            windows.append([opening, *ids[first : own.max() + 1], closing])
            own += done + 1 - first
            done += len(windows[-1])
        states = self.encoder(windows)[torch.from_numpy(rows).permute(2, 0, 1)]
        return self.head((states, torch.from_numpy(places[..., 2])), torch.from_numpy(inputs))

    def gradient(self, ids: np.ndarray, batch: Windows) -> float:
        """Returns the boundary loss. A few windows at a time stay in the CPU's cache."""
        losses = []
        for first in range(0, BATCH_WINDOWS, WINDOWS_AT_ONCE):
            places, inputs, targets = (part[:, first : first + WINDOWS_AT_ONCE] for part in batch)
            loss, boundary_loss = tagging_loss(self(ids, places, inputs), targets, HeadLearner.comma_weight)
            (loss * WINDOWS_AT_ONCE / BATCH_WINDOWS).backward()
            losses.append(boundary_loss)
        nn.utils.clip_grad_norm_(self.parameters(), 2.0)
        return float(np.mean(losses))

    def descend(self, pace: float) -> None:
        self.counts["steps"] += 1
        for rate, optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(pace, self.counts["steps"] / WARM_STEPS)
            optimiser.step()
            optimiser.zero_grad()

    def load(self, path: Path) -> None:
        weights, optimisers, self.counts = torch.load(path)
        self.load_state_dict(weights)
        for (_, optimiser), state in zip(self.optimisers, optimisers, strict=True):
            optimiser.load_state_dict(state)

    def next_block(self, path: Path) -> int:
        with self.shared(path):
            self.counts["blocks"] += 1
        return self.counts["blocks"] - 1

    @contextmanager
    def shared(self, path: Path) -> Iterator[None]:
        """Takes the latest state from the file, and puts it back afterwards."""
        with FileLock(path.with_suffix(".lock")):
            if path.exists():
                self.load(path)
            yield
            state = self.state_dict(), [optimiser.state_dict() for _, optimiser in self.optimisers], self.counts
            torch.save(state, partial := path.with_suffix(".partial"))
            partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mix", "data", "material", "head", "state"):
        parser.add_argument(name, type=Path)
    job = parser.parse_args()
    mix = tomllib.loads(job.mix.read_text("utf8"))
    drawn = [passage for _, _, passage in pickle.loads(job.material.read_bytes())][: mix["passages"]]
    blocks, borrowed = len(drawn) // BLOCK_PASSAGES, voices(job.data, mix["voices"])
    torch.manual_seed(mix["seed"])
    tuner = Tuner(load_model(job.head).method)
    while (block := tuner.next_block(job.state)) < blocks:
        stretches, ids = tuner.split(drawn[block * BLOCK_PASSAGES : (block + 1) * BLOCK_PASSAGES])
        material = Material(stretches, ids, borrowed, voiced_share=VOICED_SHARE, untimed_share=UNTIMED_SHARE)
        count = sum(max(len(passage) // WINDOW, 1) for passage, _ in stretches) // BATCH_WINDOWS
        losses = []
        for batch in material.batches(count, BATCH_WINDOWS, np.random.default_rng([mix["seed"], block])):
            losses.append(tuner.gradient(ids, batch))
            with tuner.shared(job.state):
                left = max(blocks + 1 - tuner.counts["blocks"], 0.5)
                tuner.descend(min(1, left / (FALLING_SHARE * blocks)))
        print(f"block {block + 1} of {blocks}, loss {np.mean(losses):.4f}", flush=True)


if __name__ == "__main__":
    main()
