import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """Other people's corpora and sample files, which are kept beside the checkout and are optional."""
    folder = Path(os.environ.get("SPEECHSEG_SHARED", ROOT.parent / "shared"))
    if not (folder / "formats").is_dir():
        pytest.skip("needs the corpora and format samples in ../shared, or in $SPEECHSEG_SHARED")
    return folder
