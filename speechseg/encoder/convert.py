"""Cuts a checkpoint down to its first layers, in CTranslate2's int8 format, without torch."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from speechseg.encoder.checkpoint import CONFIG, TOKENIZER, WEIGHTS, Checkpoint

# x86 CPUs without VNNI add pairs of products in 16 bits, which overflow with larger weights. Within this bound the sums
# are exact, so every CPU gives the head the same states.
LARGEST_WEIGHT = 64


def convert(checkpoint: Checkpoint, files: Mapping[str, Path], output: Path) -> None:
    """Write the encoder into the empty folder `output`. `files` are the checkpoint's, by name."""
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors import safe_open

    config = json.loads(files[CONFIG].read_text("utf8"))
    weights = safe_open(files[WEIGHTS], "np")

    def tensor(name: str) -> NDArray[np.float32]:
        return weights.get_tensor(f"roberta.{name}")

    def fill_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

    def fill_linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (np.concatenate([tensor(f"{n}.{part}") for n in names]) for part in ("weight", "bias"))

    encoder = transformer_spec.TransformerEncoderSpec(
        checkpoint.layers,
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensor("embeddings.word_embeddings.weight")
    _quantise(encoder.embeddings[0], 127)
    # RoBERTa counts positions from after its padding index, and has one token type.
    positions = tensor("embeddings.position_embeddings.weight")[config["pad_token_id"] + 1 :]
    encoder.position_encodings.encodings = positions + tensor("embeddings.token_type_embeddings.weight")[0]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        own = f"encoder.layer.{number}"
        attention, forward = layer.self_attention, layer.ffn
        fill_linear(attention.linear[0], *(f"{own}.attention.self.{part}" for part in ("query", "key", "value")))
        fill_linear(attention.linear[1], f"{own}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{own}.attention.output")
        fill_linear(forward.linear_0, f"{own}.intermediate.dense")
        fill_linear(forward.linear_1, f"{own}.output.dense")
        fill_norm(forward.layer_norm, f"{own}.output")
        # One huge dimension would use up int8's range. Moving its offset into the biases computes the same function.
        offset = np.zeros(config["hidden_size"], np.float32)
        for dimension, values in checkpoint.offsets.items():
            offset[int(dimension)] = values[number]
        attention.layer_norm.beta = attention.layer_norm.beta - offset
        forward.linear_0.bias += forward.linear_0.weight @ offset
        forward.linear_1.bias += offset
        for linear in (*attention.linear, forward.linear_0, forward.linear_1):
            _quantise(linear, LARGEST_WEIGHT)

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    # The encoder is given token numbers, so its own vocabulary need only be of the right size.
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])
    spec.config.unk_token, spec.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    spec.validate()
    spec.optimize()
    spec.save(str(output))
    shutil.copyfile(files[TOKENIZER], output / TOKENIZER)


def _quantise(spec: Any, largest: int) -> None:
    """Row by row, to whole numbers up to `largest`."""
    spec.weight_scale = largest / np.maximum(np.abs(spec.weight).max(axis=1), 1e-12)
    spec.weight = np.rint(spec.weight * spec.weight_scale[:, None]).astype(np.int8)
