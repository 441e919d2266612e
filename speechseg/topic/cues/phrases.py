"""English phrases that open a topic or tie a sentence to the one before, and where they occur."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats
from speechseg.topic.discourse import Discourse
from speechseg.topic.terms import fold, split_word

# Discourse markers of the kind that Hirschberg and Litman (1993) studied.
CUE_PHRASES = (
    *("actually", "alright", "all right", "also", "and", "anyway", "but", "by the way", "finally", "first", "further"),
    *("however", "incidentally", "let's", "moving on", "next", "now", "ok", "okay", "right", "second", "so", "well"),
)
# A written sentence that opens with one of these leans on the one before.
BACK_REFERENCES = (
    *("this", "these", "that", "those", "it", "its", "they", "their", "them", "he", "she", "his", "her", "such"),
    *("however", "also", "thus", "therefore", "hence", "or", "instead", "otherwise", "furthermore", "moreover"),
    *("similarly", "conversely", "likewise", "consequently", "finally", "another", "other", "because"),
    *("for example", "for instance", "in addition", "in contrast", "on the other hand", "as a result"),
    *("in this", "in these", "in such", "if so", "if not"),
)


def count_phrases(discourse: Discourse, phrases: Sequence[str], opening: bool = False) -> Floats:
    """By position, how often the phrases occur in the next sentence, or only at its start."""
    pieces, sentence = discourse.pieces, discourse.sentence_of_piece
    numbers = {form: number for number, form in enumerate(pieces.forms)}
    counts = np.zeros(len(discourse) + 1)
    for phrase in dict.fromkeys(phrases):
        forms = [fold(piece) for word in phrase.split() for piece in split_word(word, discourse.language)]
        if not forms or any(form not in numbers for form in forms):
            continue
        firsts = np.flatnonzero(pieces.form == numbers[forms[0]])
        firsts = firsts[firsts + len(forms) <= discourse.piece_offsets[sentence[firsts] + 1]]
        for offset, form in enumerate(forms[1:], 1):
            firsts = firsts[pieces.form[firsts + offset] == numbers[form]]
        if opening:
            firsts = firsts[firsts == discourse.piece_offsets[sentence[firsts]]]
        np.add.at(counts, sentence[firsts], 1)
    return counts
