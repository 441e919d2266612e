import os
from pathlib import Path

import pytest

from speechseg.encoder.checkpoint import cache_folder

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """Other people's corpora and sample files, which are kept beside the checkout and are optional."""
    folder = Path(os.environ.get("SPEECHSEG_SHARED", ROOT.parent / "shared"))
    if not (folder / "formats").is_dir():
        pytest.skip("needs the corpora and format samples in ../shared, or in $SPEECHSEG_SHARED")
    return folder


@pytest.fixture(scope="session", autouse=True)
def users_cache(tmp_path_factory):
    """Tests get an empty cache, so that what the user has downloaded changes no result. Yields the real one."""
    real = cache_folder()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEECHSEG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield real
