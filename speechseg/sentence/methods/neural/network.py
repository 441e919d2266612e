"""The forward pass in numpy: word vectors and inputs, two bidirectional LSTM layers, and a small output network."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from speechseg.windows import windows

Floats = NDArray[np.float32]

# The outputs are the three boundary classes, then these two log-odds.
COMMA, CAPITAL = 3, 4
OUTPUTS = 5
LAYERS = 2
# A long channel is read as overlapping windows side by side, which turns the recurrence into matrix products.
WINDOW, MARGIN = 256, 20
WINDOWS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Network:
    """Weights by their names in `torch_network.Tagger`, beside those that turn words into vectors."""

    weights: Mapping[str, Floats]

    def embed(self, rows: NDArray[np.int64]) -> Floats:
        """Each word's vector: the sum of its rows of the embedding table."""
        embedding = self.weights["embedding"]
        words = embedding[rows[..., 0]]
        for column in range(1, rows.shape[-1]):
            words += embedding[rows[..., column]]
        return words

    def outputs(self, words: Floats, inputs: Floats) -> Floats:
        """A row of outputs for each word, from its vector and its `network_inputs`."""
        count = len(words)
        result = np.empty((count, len(self.weights["output.bias"])), np.float32)
        if count == 0:
            return result
        length, firsts, edges = windows(count, WINDOW, MARGIN)
        for group in np.array_split(np.arange(len(firsts)), -(-len(firsts) // WINDOWS_AT_ONCE)):
            at = np.arange(length)[:, None] + firsts[group]
            answers = self.windows(words[at], inputs[at])
            for column, window in enumerate(group):
                first, stop = edges[window : window + 2]
                result[first:stop] = answers[first - firsts[window] : stop - firsts[window], column]
        return result

    def windows(self, words: Floats, inputs: Floats) -> Floats:
        """The outputs for windows of equal length; the axes are (step, window, ...)."""
        # "cues" is the stored name of the layer over the inputs.
        timing = np.maximum(self._linear("cues", inputs), 0)
        states = np.concatenate([words, timing], axis=-1)
        for layer in self._layers:
            states = _bidirectional(states, *layer)
        return self._linear("output", np.maximum(self._linear("head", np.concatenate([states, timing], axis=-1)), 0))

    def _linear(self, name: str, values: Floats) -> Floats:
        flat = values.reshape(-1, values.shape[-1]) @ self.weights[f"{name}.weight"].T
        flat += self.weights[f"{name}.bias"]
        return flat.reshape(*values.shape[:-1], -1)

    @cached_property
    def _layers(self) -> list[tuple[Floats, Floats, Floats]]:
        """Each layer's input weights, recurrent weights and bias, with the two directions stacked.

        sigmoid(x) = (1 + tanh(x / 2)) / 2, so with the gates' weights halved one tanh serves all four parts.
        """
        size = self.weights["lstm.weight_hh_l0"].shape[1]
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)

        def both(name: str, layer: int) -> Floats:
            return np.stack([self.weights[f"lstm.{name}_l{layer}{way}"].T * halves for way in ("", "_reverse")])

        return [
            (both("weight_ih", n), np.ascontiguousarray(both("weight_hh", n)), both("bias_ih", n) + both("bias_hh", n))
            for n in range(LAYERS)
        ]


def _bidirectional(inputs: Floats, from_input: Floats, from_state: Floats, bias: Floats) -> Floats:
    steps, windows, width = inputs.shape
    size = from_state.shape[1]
    flat = inputs.reshape(-1, width)
    forward, backward = ((flat @ weights).reshape(steps, windows, -1) for weights in from_input)
    states = np.empty((steps, windows, 2, size), np.float32)
    state, cell = np.zeros((2, 2, windows, size), np.float32)
    gates = np.empty((2, windows, 4 * size), np.float32)
    input_gate, forget_gate, candidate, output_gate = (gates[..., part * size : (part + 1) * size] for part in range(4))
    bias = bias[:, None]
    for step in range(steps):
        np.matmul(state, from_state, out=gates)
        gates[0] += forward[step]
        gates[1] += backward[~step]
        gates += bias
        np.tanh(gates, out=gates)
        cell *= forget_gate + 1
        cell += (input_gate + 1) * candidate
        cell *= 0.5
        np.tanh(cell, out=state)
        state *= output_gate + 1
        state *= 0.5
        states[step, :, 0], states[~step, :, 1] = state
    return states.reshape(steps, windows, 2 * size)
