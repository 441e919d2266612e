"""The encoder that the large recipe fine-tunes, against the one that users run."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from speechseg.encoder import load_encoder
from speechseg.encoder.download import download_encoder
from speechseg.encoder.weights import pretrained_weights

torch = pytest.importorskip("torch", reason='needs the "train" extra')
SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "recipes" / "large" / "local" / "torch_encoder.py"))


def test_gradients_through_int8_are_those_of_plain_arithmetic():
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(48, 32), torch.randn(48), (torch.randn(20, 32) + 3).requires_grad_()
    linear, direction = SCRIPT["Linear"]((weight.numpy(), bias.numpy()), 4), torch.randn(20, 48)
    torch.nn.init.normal_(linear.up, std=3)
    learnt = [rows, linear.down, linear.up, linear.bias]
    found = torch.autograd.grad((linear(rows) * direction).sum(), learnt)
    plain = rows @ weight.T + bias + (rows - linear.mean) / linear.spread @ linear.down.T @ linear.up.T + linear.bias
    for own, expected in zip(found, torch.autograd.grad((plain * direction).sum(), learnt), strict=True):
        assert (own - expected).norm() < 0.02 * expected.norm()


def test_a_converted_update_gives_the_states_that_training_saw(tiny_checkpoint, own_cache, tmp_path, monkeypatch):
    torch.manual_seed(0)
    checkpoint, folder = tiny_checkpoint
    weights = pretrained_weights(checkpoint, {path.name: path for path in folder.iterdir()})
    tunable, ids = SCRIPT["TunableEncoder"](weights, 4, 1), np.random.default_rng(0).integers(4, 40, 30).tolist()
    windows = [[0, 7, 8, 2], [0, *ids, 2]]
    before = tunable(windows).detach()
    for learnt in tunable.parameters():
        torch.nn.init.normal_(learnt, std=0.2)
    after = tunable(windows).detach()
    assert (after - before).abs().mean() > 0.2

    np.savez(tmp_path / "learnt.npz", **tunable.update())
    monkeypatch.setattr("speechseg.encoder.checkpoint.UPDATES", tmp_path)
    download_encoder(tuned := replace(checkpoint, update="learnt"), folder, print)
    assert np.abs(load_encoder(tuned).states(ids) - after[5:-1].numpy()).mean() < 0.03
