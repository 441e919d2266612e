"""The same network in torch, and one step of its training. Only training imports this module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn import functional

from speechseg.sentence.methods.neural.inputs import INPUT_COUNT
from speechseg.sentence.methods.neural.network import CAPITAL, COMMA, LAYERS, OUTPUTS, Floats
from speechseg.sentence.methods.neural.vocabulary import NOTHING

EMBEDDING_SIZE, CUE_SIZE, STATE_SIZE, HEAD_SIZE = 64, 32, 96, 64
DROPOUT = 0.1
MATRIX_RATE, VECTOR_RATE, EMBEDDING_RATE = 0.003, 0.003, 0.02
MATRIX_DECAY = 0.05
# Starting from how rare each label is saves a short run from spending its steps on that.
USUAL_LOG_ODDS = (0.0, -2.5, -4.5, -2.5, -2.5)
COMMA_WEIGHT, CAPITAL_WEIGHT = 0.5, 0.25


class Batch(NamedTuple):
    """Windows with the axes (step, window, ...). `targets` holds the end, comma and capital labels, -1 for unknown."""

    rows: NDArray[np.int64]
    cues: Floats
    targets: NDArray[np.int8]


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cues = nn.Linear(INPUT_COUNT, CUE_SIZE)
        self.lstm = nn.LSTM(EMBEDDING_SIZE + CUE_SIZE, STATE_SIZE, LAYERS, bidirectional=True)
        self.head = nn.Linear(2 * STATE_SIZE + CUE_SIZE, HEAD_SIZE)
        self.output = nn.Linear(HEAD_SIZE, OUTPUTS)
        self.output.bias.data = torch.tensor(USUAL_LOG_ODDS)

    def forward(self, words: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        heard = self.cues(cues).relu()
        states = self.lstm(torch.cat([self._drop(words), heard], -1))[0]
        return self.output(self.head(torch.cat([self._drop(states), heard], -1)).relu())

    def _drop(self, values: torch.Tensor) -> torch.Tensor:
        """Dropout with one mask per window: drawing one per step would cost as much as the LSTM."""
        return values * functional.dropout(values.new_ones(values.shape[1:]), DROPOUT, self.training)


class Learner:
    """Muon for the matrices, Adam for the rest, and a row-wise RMSprop that touches only the embeddings in use."""

    def __init__(self, table_rows: int, seed: int, start: Mapping[str, Floats] | None = None) -> None:
        torch.manual_seed(seed)
        self.tagger = Tagger()
        self.embedding = torch.randn(table_rows, EMBEDDING_SIZE) * 0.05
        self.embedding[NOTHING] = 0
        if start is not None:
            self.embedding = torch.tensor(start["embedding"])
            self.tagger.load_state_dict({name: torch.tensor(start[name]) for name in self.tagger.state_dict()})
        self.squares, self.updates = torch.zeros(table_rows), torch.zeros(table_rows)
        # Without hardware support bfloat16 is slower than float32; with it, twice as fast.
        self.reduced = bool(getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)())
        named = dict(self.tagger.named_parameters())
        matrices = [named.pop(name) for name in list(named) if name.startswith(("lstm.weight", "head.weight"))]
        self.optimisers = [
            (MATRIX_RATE, torch.optim.Muon(matrices, weight_decay=MATRIX_DECAY, adjust_lr_fn="match_rms_adamw")),
            (VECTOR_RATE, torch.optim.Adam(named.values(), betas=(0.9, 0.99))),
        ]

    def step(self, batch: Batch, pace: float) -> float:
        """Learn from one batch at `pace` times the full learning rate. Returns the boundary loss."""
        used, where = np.unique(batch.rows, return_inverse=True)
        used_rows = torch.from_numpy(used)
        vectors = self.embedding[used_rows].requires_grad_()
        words = functional.embedding_bag(torch.from_numpy(where).view(-1, batch.rows.shape[-1]), vectors, mode="sum")
        with torch.autocast("cpu", torch.bfloat16, enabled=self.reduced):
            outputs = self.tagger(words.view(*batch.rows.shape[:2], -1), torch.from_numpy(batch.cues))
        outputs = outputs.float().flatten(0, 1)
        ends, commas, capitals = torch.from_numpy(batch.targets).flatten(0, 1).long().T
        boundary_loss = functional.cross_entropy(outputs[:, :COMMA], ends, ignore_index=-1, reduction="sum")
        loss = boundary_loss
        for output, labels, weight in ((COMMA, commas, COMMA_WEIGHT), (CAPITAL, capitals, CAPITAL_WEIGHT)):
            loss = loss + functional.binary_cross_entropy_with_logits(
                outputs[:, output], labels.float(), (labels >= 0) * weight, reduction="sum"
            )
        (loss / len(ends)).backward()
        nn.utils.clip_grad_norm_(self.tagger.parameters(), 1.0)
        for rate, optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
            optimiser.zero_grad()
        self._move_embeddings(used_rows, vectors, pace)
        return boundary_loss.item() / max(int((ends >= 0).sum()), 1)

    def _move_embeddings(self, rows: torch.Tensor, vectors: torch.Tensor, pace: float) -> None:
        gradient = vectors.grad
        self.updates[rows] += 1
        self.squares[rows] = 0.99 * self.squares[rows] + 0.01 * gradient.square().mean(1)
        typical = (self.squares[rows] / (1 - 0.99 ** self.updates[rows])).sqrt()
        # The floor keeps a rare word that was predicted well from taking a full-sized step on noise.
        step = EMBEDDING_RATE * pace / (typical + 3e-6)
        self.embedding[rows] = vectors.detach() - step[:, None] * gradient
        self.embedding[NOTHING] = 0

    def weights(self) -> dict[str, Floats]:
        weights = {name: values.numpy().copy() for name, values in self.tagger.state_dict().items()}
        return weights | {"embedding": self.embedding.numpy().copy()}
