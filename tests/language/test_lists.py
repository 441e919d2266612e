import re
import tomllib
from pathlib import Path

import pytest

from speechseg import language
from speechseg.language import base_code, stop_words, word_list

DATA = Path(language.__file__).with_name("data")


def test_every_key_in_the_data_is_explained():
    explained = set(re.findall(r"`(\w+)`", (DATA / "README.md").read_text("utf8")))
    for path in DATA.glob("*.toml"):
        assert set(tomllib.loads(path.read_text("utf8"))) <= explained, path.name


def test_common_lists_join_each_language_s_own_unless_it_objects():
    assert {"vs", "bzw"} <= word_list("de-CH", "leading")
    assert "vs" not in word_list("tr", "leading")
    assert word_list("xx", "titles") == word_list("../en", "titles") < word_list(None, "titles")


def test_stop_words_hold_the_sounds_of_speech():
    assert {"euh", "ouais", "dans"} <= stop_words("fr")
    assert stop_words("nb") == stop_words("no") != stop_words("xx") == frozenset()


@pytest.mark.parametrize(("name", "code"), [("ger", "de"), ("swh", "sw"), ("yue-HK", "zh"), ("haw", "haw")])
def test_three_letter_codes(name, code):
    assert base_code(name) == code
