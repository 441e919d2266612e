import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def recipes(tmp_path):
    """A copy of the recipes to run in, so that the checkout's results stay as they are."""
    if not shutil.which("bash"):
        pytest.skip("needs bash")
    copy = tmp_path / "a checkout" / "recipes"
    shutil.copytree(ROOT / "recipes", copy, ignore=shutil.ignore_patterns("data", "exp", "RESULTS.md", "__pycache__"))
    (copy.parent / "data").symlink_to(ROOT / "data")
    return copy


@pytest.fixture
def shell(tmp_path):
    """Runs a command in the test's folder, with this environment's speechseg on PATH."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(*command, status=0):
        environment = {**os.environ, "PATH": path}
        done = subprocess.run(list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def in_recipes(tmp_path, monkeypatch):
    """Imports and relative paths as a recipe's scripts have them."""
    monkeypatch.syspath_prepend(ROOT / "recipes")
    monkeypatch.chdir(tmp_path)
    return ROOT / "recipes"
