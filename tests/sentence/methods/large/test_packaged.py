"""The shipped head on the real encoder."""

import pytest

import speechseg
from speechseg.encoder import XLM_ROBERTA, has_libraries


@pytest.fixture(scope="module")
def large(users_cache):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEECHSEG_CACHE", str(users_cache))
        if not (has_libraries() and XLM_ROBERTA.downloaded):
            pytest.skip('needs the "large" extra and "speechseg download large"')
        yield speechseg.load_model("large")
