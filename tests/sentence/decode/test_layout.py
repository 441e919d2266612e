import pytest

import speechseg


def texts(cues, language, seconds=3, **options):
    segments = [{"start": seconds * n, "end": seconds * (n + 1), "text": cue} for n, cue in enumerate(cues)]
    result = speechseg.segment({"segments": segments}, language=language, topics=False, **options)
    return [sentence.text for sentence in result.sentences]


GERMAN = ["heute backen wir zusammen ein brot", "dafür brauchen wir mehl wasser und", "ein wenig salz aus dem schrank"]
CHINESE = ["今天我们一起来做面包", "首先要准备面粉和温水", "你家里有烤箱吗"]


def test_cues_end_sentences_unless_their_last_word_needs_the_next():
    assert texts(GERMAN, "de") == [
        "Heute backen wir zusammen ein brot.",
        "Dafür brauchen wir mehl wasser und ein wenig salz aus dem schrank.",
    ]


def test_the_input_s_own_marks_outrank_its_cues():
    cues = ["Heute backen wir zusammen ein Brot", "aus Roggen. Dafür brauchen wir Mehl", "und Salz."]
    assert [text.split()[-1] for text in texts(cues, "de")] == ["Roggen.", "Salz."]


def test_a_cue_for_each_word_says_nothing():
    assert len(texts(" ".join(GERMAN).split(), "de", seconds=0.3)) == 1


@pytest.mark.parametrize("length", [0.1, 0.5, 1])
def test_short_sentences_are_never_single_characters(length):
    assert texts(CHINESE, "zh", sentence_length=length) == [CHINESE[0] + "。", CHINESE[1] + "。", CHINESE[2] + "？"]


def test_chinese_cues_that_are_joined_get_a_comma():
    assert texts(CHINESE, "zh", sentence_length=1.5)[0] == f"{CHINESE[0]}，{CHINESE[1]}。"


def test_spaces_end_japanese_sentences():
    assert texts(["明日は朝から会議があります 資料はもう読みましたか"], "ja", 6) == [
        "明日は朝から会議があります。",
        "資料はもう読みましたか？",
    ]
