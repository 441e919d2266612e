import numpy as np

from speechseg.sentence.methods.neural.vocabulary import NOTHING, PAIR_COLUMN, UNKNOWN, WORD_COLUMN, Vocabulary

TEXT = ["thank", "you", "all"] * 25 + ["rare"]


def test_rare_words_are_unknown_but_keep_their_spelling():
    rows = Vocabulary.count([(TEXT, 1)], 100, 100).rows(["walking", "talking", "thank"])
    assert (rows[:, WORD_COLUMN] == UNKNOWN).tolist() == [True, True, False]
    assert (rows[0, 1:PAIR_COLUMN] == rows[1, 1:PAIR_COLUMN]).tolist() == [False, True, True, True]


def test_only_common_pairs_have_rows():
    rows = Vocabulary.count([(TEXT, 1)], 100, 100).rows(["thank", "you", "thank", "you"])[:, PAIR_COLUMN]
    assert rows[0] == rows[2] != NOTHING
    assert rows[1] == rows[3] == NOTHING


def test_new_words_leave_the_old_words_and_pairs_in_order():
    old = Vocabulary.count([(TEXT, 1)], 100, 100)
    new = old.extended(["you", "zebra"])
    before, after = old.rows(TEXT[:6]), new.rows(TEXT[:6])
    np.testing.assert_array_equal(after[:, :PAIR_COLUMN], before[:, :PAIR_COLUMN])
    np.testing.assert_array_equal(after[:-1, PAIR_COLUMN], before[:-1, PAIR_COLUMN] + 1)
    assert new.rows(["zebra"])[0, WORD_COLUMN] == old.first_pair_row


def test_each_row_of_a_larger_vocabulary_stands_for_the_row_that_the_old_one_used():
    random = np.random.default_rng(0)
    text = random.choice(list("abcdefgh"), 4000).tolist()
    old, new = Vocabulary.count([(text[:2000], 1)], 5, 12), Vocabulary.count([(text, 1)], 8, 64)
    np.testing.assert_array_equal(new.rows_in(old)[new.rows(text)], old.rows(text))
