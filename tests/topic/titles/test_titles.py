from dataclasses import replace

import pytest

from speechseg.topic import segment_topics
from speechseg.topic.discourse import Discourse


def names(document):
    return [(topic.title, topic.keywords) for topic in segment_topics([document])[0].topics]


def test_titles_are_spoken_phrases_without_fillers_or_what_all_topics_share(document):
    lines = [
        *["um so the project needs uh solar panels", "yeah solar panels and the batteries", "okay the batteries mm-hmm"]
        * 4,
        *["the project has a wedding cake", "well the wedding cake wants uh cand- candles", "twenty candles right"] * 4,
    ]
    solar, cake = (title for title, _ in names(document(lines, 2)))
    assert solar in ("Solar panels", "Solar panels and batteries", "Solar panels and the batteries")
    assert cake in ("Wedding cake", "The wedding cake", "Wedding cake and candles")


def test_capitals_are_kept_only_where_a_word_has_them_inside_sentences(document):
    [(_, keywords)] = names(document(["Ferries go to Oslo.", "Ferries are on my iPhone.", "We like Oslo."]))
    assert set(keywords) == {"ferries", "Oslo", "iPhone"}
    assert names(document(["THE FERRY IS THE FERRY"])) == [("The ferry", ("ferry",))]


def test_a_verb_is_no_keyword(document):
    [(_, keywords)] = names(document(["we whisk", "whisk the meringue", "you whisk", "the meringue"]))
    assert keywords == ("meringue",)


def test_a_phrase_does_not_cross_punctuation(document):
    [(_, keywords)] = names(document(["the pears, plums"] * 5))
    assert set(keywords) == {"pears", "plums"}


def test_a_topic_without_content_is_numbered(document):
    assert names(document(["um okay", "yeah"], 2)) == [("Topic 1", ()), ("Topic 2", ())]


@pytest.mark.parametrize(
    ("language", "line", "terms"),
    [
        ("en", "The cats' cat isn't [noise] <unk> running, runs 42", [0, 0, 1, 1]),
        ("de", "die Häuser und äh das Haus", [0, 0]),
        ("fr-CA", "l’école et euh les écoles", [0, 0]),
        ("hi", "किताब और किताब", [0, 0]),
        ("zh", "面包的面包", [0, 0]),
    ],
)
def test_terms_follow_the_language(document, language, line, terms):
    assert Discourse(document([line], language=language)).terms.tolist() == terms


@pytest.mark.parametrize("join", ["".join, " ".join], ids=["running", "a word per character"])
def test_chinese_is_cut_and_titled(document, join):
    lines = ["我们的面包很好吃。", "面包在烤箱里。", "烤箱和面包都很热。"] * 4 + [
        "望远镜是新的。",
        "我用望远镜看木星。",
        "木星很亮。",
    ] * 4
    found = segment_topics([document([join(line) for line in lines], 2, "zh")])[0].topics
    assert found[1].first_sentence == 12
    assert found[0].keywords[0] == "面包" and {"望远镜", "木星"} <= set(found[1].keywords)


def test_an_unknown_language_works_with_a_warning(document, talk):
    [result] = segment_topics([replace(document(talk(("tax", 9), ("garden", 9)), 2), language="xx")])
    assert result.topics[1].first_sentence == 9
    assert "the" not in result.topics[0].keywords and "no stop list" in result.warnings[0]
