"""The encoder in torch, with low-rank updates to learn (LoRA, Hu et al. 2022).

The frozen weights multiply in int8, forwards and backwards. That is twice as fast as float32, and the updates learn
under the rounding that they will meet in use.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from speechseg.encoder.weights import LINEARS, Affine, Floats, Weights, quantised


class Int8Matrix:
    """Multiplies rows by a fixed matrix's transpose. Each row is scaled by itself, as CTranslate2 does."""

    def __init__(self, weight: Floats) -> None:
        whole, scale = quantised(np.ascontiguousarray(weight))
        self._weight = torch.ops.onednn.qlinear_prepack(torch.from_numpy(whole), None)
        self._steps, self._zeros = torch.from_numpy(1 / scale), torch.zeros(len(scale), dtype=torch.long)

    def __call__(self, rows: Tensor) -> Tensor:
        step = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-20) / 127
        whole = (rows / step).add_(128.5).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(step)


class _Product(torch.autograd.Function):
    """rows @ (weight + up @ down).T + bias. Written out so that the sums are made in place."""

    @staticmethod
    def forward(context: Any, rows: Tensor, down: Tensor, up: Tensor, bias: Tensor, linear: "Linear") -> Tensor:
        narrow = rows @ down.T
        context.save_for_backward(rows, narrow, down, up)
        context.linear = linear
        return linear.matrix(rows).addmm_(narrow, up.T).add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, narrow, down, up = context.saved_tensors
        to_narrow = gradient @ up
        to_rows = context.linear.transposed(gradient).addmm_(to_narrow, down) if context.needs_input_grad[0] else None
        return to_rows, to_narrow.T @ rows, (narrow.T @ gradient).T, gradient.sum(0), None


class Linear(nn.Module):
    """With a rank of 0 it is frozen. Its update reads standardised inputs, since a few dimensions are huge."""

    def __init__(self, affine: Affine, rank: int) -> None:
        super().__init__()
        weight, bias = affine
        self.rank, self.matrix, self.frozen_bias = rank, Int8Matrix(weight), torch.from_numpy(bias)
        if rank:
            outputs, inputs = weight.shape
            self.transposed = Int8Matrix(weight.T)
            self.down = nn.Parameter(torch.randn(rank, inputs) / (3 * inputs) ** 0.5)
            self.up, self.bias = nn.Parameter(torch.zeros(outputs, rank)), nn.Parameter(torch.zeros(outputs))
            self.register_buffer("mean", torch.zeros(inputs))
            self.register_buffer("spread", torch.zeros(inputs))

    def update(self) -> dict[str, Tensor]:
        """For inputs as they are."""
        down = self.down / self.spread
        return {"down": down, "up": self.up, "bias": self.bias - self.up @ (down @ self.mean)}

    def forward(self, rows: Tensor) -> Tensor:
        if not self.rank:
            return self.matrix(rows).add_(self.frozen_bias)
        if not self.spread.any():
            # The floor keeps a unit that was quiet in the first batch from being magnified.
            spread = rows.detach().std(0)
            self.mean[:], self.spread[:] = rows.detach().mean(0), spread.clamp(min=spread.square().mean().sqrt())
        own = self.update()
        return _Product.apply(rows, own["down"], own["up"], self.frozen_bias + own["bias"], self)


class TunableEncoder(nn.Module):
    """The first `frozen` layers have no update, and so need no backward pass."""

    def __init__(self, weights: Weights, rank: int, frozen: int) -> None:
        super().__init__()
        self.weights = weights
        self.layers = nn.ModuleList(
            nn.ModuleDict({name: Linear(layer[name], rank if number >= frozen else 0) for name in LINEARS})
            for number, layer in enumerate(weights.layers)
        )

    def forward(self, windows: Sequence[Sequence[int]]) -> Tensor:
        """The states of all the windows' subwords, end to end."""
        weights, lengths = self.weights, [len(window) for window in windows]
        embedded = np.concatenate([weights.words[window] + weights.positions[: len(window)] for window in windows])
        states = self._norm(torch.from_numpy(embedded), weights.norm)
        for linears, layer in zip(self.layers, weights.layers, strict=True):
            attended = torch.cat([self._attend(own) for own in linears["attention_in"](states).split(lengths)])
            states = self._norm(linears["attention_out"](attended) + states, layer["attention_norm"])
            hidden = functional.gelu(linears["forward_in"](states))
            states = self._norm(linears["forward_out"](hidden) + states, layer["forward_norm"])
        return states

    def update(self) -> dict[str, Floats]:
        """As `apply_update` takes it."""
        return {
            f"{number}.{name}.{part}": values.detach().numpy()
            for number, linears in enumerate(self.layers)
            for name, linear in linears.items()
            if linear.rank
            for part, values in linear.update().items()
        }

    def _attend(self, projected: Tensor) -> Tensor:
        query, key, value = projected.view(1, len(projected), 3, self.weights.heads, -1).permute(2, 0, 3, 1, 4)
        return functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)

    def _norm(self, states: Tensor, affine: Affine) -> Tensor:
        return functional.layer_norm(states, states.shape[1:], *map(torch.from_numpy, affine), self.weights.epsilon)
