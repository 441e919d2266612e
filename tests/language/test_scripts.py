import sys
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import speechseg
from speechseg.language.scripts import southeast_asian_words

SENTENCES = ["ខ្ញុំ ទៅ សាលារៀន។", "ມື້ນີ້ ຂ້ອຍ ໄປ ຕະຫຼາດ", "ကျွန်တော် ကျောင်း သွား မယ်။"]


def edges(pieces):
    return set(accumulate(map(len, pieces)))


@pytest.mark.parametrize("sentence", SENTENCES)
def test_icu_finds_the_words(sentence):
    pytest.importorskip("icu4py")
    assert southeast_asian_words(sentence.replace(" ", "")) == sentence.split()


@pytest.mark.parametrize("sentence", SENTENCES)
def test_without_icu_a_cut_can_still_fall_between_any_two_words(monkeypatch, sentence):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    pieces = southeast_asian_words(sentence.replace(" ", ""))
    assert edges(sentence.split()) <= edges(pieces)
    assert all(piece[0].isalpha() for piece in pieces)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.text("เราไปตลาดๆ้ខ្ញុំទៅကျွန်ມື້(“).a1😀", min_size=1))
def test_splitting_loses_nothing(run):
    pieces = southeast_asian_words(run)
    assert "".join(pieces) == run and all(pieces)


@pytest.mark.parametrize(
    "words",
    [
        "明天 上午 我们 在 图书馆 讨论 环境保护 和 经济 发展 之间 的 关系 以及 未来 的 计划",
        "明日は 図書館で チョコレートと サンドイッチを 食べながら ミーティングを します",
        "พรุ่งนี้ เรา จะ ไป ตลาด เพื่อ ซื้อ อาหาร และ ขนม ให้ เพื่อน ที่ บ้าน",
    ],
)
@pytest.mark.parametrize("width", [18, 22, 26])
def test_subtitle_lines_break_between_words(tmp_path, words, width):
    text = words.replace(" ", "")
    result = speechseg.segment({"segments": [{"start": 0, "end": 6, "text": text}]}, topics=False)
    speechseg.write(result, tmp_path / "a.srt", line_chars=width)
    lines = [line.rstrip("。") for line in (tmp_path / "a.srt").read_text("utf8").splitlines() if not line.isascii()]
    assert "".join(lines) == text and len(lines) > 1
    assert edges(lines) <= edges(words.split())
