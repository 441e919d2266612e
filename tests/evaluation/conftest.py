import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def sctk():
    """Runs a program of NIST's scoring toolkit and returns what it printed."""
    if not shutil.which("sctk"):
        pytest.skip("needs NIST's scoring toolkit (Debian's sctk)")

    def run(*arguments):
        return subprocess.run(["sctk", *map(str, arguments)], capture_output=True, text=True, check=True).stdout

    return run
