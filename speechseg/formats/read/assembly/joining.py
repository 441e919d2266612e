"""From one channel's tokens to its words: non-speech marks leave, and punctuation joins its word."""

import unicodedata
from itertools import pairwise
from typing import Literal

from speechseg.formats.read.assembly.draft import WordDraft
from speechseg.formats.read.assembly.words import is_non_speech, is_punctuation, is_unspaced, need_no_space
from speechseg.formats.read.parsing.fields import checked_word

Style = Literal["tokens", "captions", "prose"]
"""`tokens` are listed one by one, so the spacing is ours to supply. The others are running text, whose spaces stay."""

LONGEST_SOUND = 8
_TRAILING = ".,;:?!…。，、？！"


def join_tokens(tokens: list[WordDraft], style: Style) -> list[WordDraft]:
    texts = {token.text for token in tokens}
    checked_word(max(texts, key=len, default=""))
    odd = {text for text in texts if not text[0].isalnum()}
    if any(text[0] in "[<!+♪♫♬" for text in odd):
        tokens = _without_sounds(tokens, style == "prose")
        odd = {token.text for token in tokens if not token.text[0].isalnum()}
    if marks := set(filter(is_punctuation, odd)):
        tokens = _with_marks_joined(tokens, marks, "" if style == "tokens" else " ")
    if any(is_unspaced(character) for text in texts if not text.isascii() for character in text):
        for word, following in pairwise(tokens):
            if (style == "tokens" or word.closes) and need_no_space(word.text, following.text):
                word.space_after = False
    return tokens


def _without_sounds(tokens: list[WordDraft], written: bool) -> list[WordDraft]:
    kept: list[WordDraft] = []
    index = 0
    while index < len(tokens):
        length = 0 if tokens[index].text[0].isalnum() else _sound_length(tokens[index : index + LONGEST_SOUND], written)
        if not length:
            kept.append(tokens[index])
        elif kept:
            # What ended with the sound now ends with the word before it.
            last, word = tokens[index + length - 1], kept[-1]
            if word.text[-1] not in _TRAILING:
                word.text += last.text[len(last.text.rstrip(_TRAILING)) :]
            _inherit_end(word, last)
        index += length or 1
    return kept


def _sound_length(tokens: list[WordDraft], written: bool) -> int:
    """How many of the first tokens make up a non-speech mark, such as "[door", "slams]"."""
    length = 1
    if tokens[0].text[0] == "[":
        length = next((count for count, token in enumerate(tokens, 1) if "]" in token.text), 1)
    text = " ".join(token.text for token in tokens[:length])
    return length if is_non_speech(text.rstrip(_TRAILING), written) else 0


def _with_marks_joined(tokens: list[WordDraft], marks: set[str], space: str) -> list[WordDraft]:
    words: list[WordDraft] = []
    opening: WordDraft | None = None
    in_quotes = False
    for token in tokens:
        is_mark = token.text in marks
        if opening:
            token.text = checked_word(opening.text + space * opening.space_after + token.text)
        if not is_mark:
            words.append(token)
            opening = None
        elif opening or not words or _opens(token, words[-1], in_quotes):
            opening = token
        else:
            _append(words[-1], token, space)
        if opening and opening.closes and words:
            _append(words[-1], opening, space)
            opening = None
        in_quotes = (in_quotes ^ (token.text.count('"') % 2 == 1)) and token.closes != "paragraph"
        if opening and opening.text.count('"') % 2:
            # The quote is counted again with the word that it joins.
            in_quotes = not in_quotes
    if opening and words:
        _append(words[-1], opening, space)
    elif opening:
        words.append(opening)
    return words


def _opens(mark: WordDraft, before: WordDraft, in_quotes: bool) -> bool:
    text = mark.text
    if text == '"':
        return not in_quotes
    if text[0] in "¿¡`" or unicodedata.category(text[0]) in ("Ps", "Pi"):
        return True
    # A bullet, a dash or an ellipsis at the start of a line belongs to that line.
    return before.closes is not None and (text[0] not in ".,;:?!。，、？！)]”»" or text.startswith(".."))


def _append(word: WordDraft, mark: WordDraft, space: str) -> None:
    word.text = checked_word(word.text + space * word.space_after + mark.text)
    _inherit_end(word, mark)


def _inherit_end(word: WordDraft, removed: WordDraft) -> None:
    word.close(removed.closes)
    word.space_after = removed.space_after
    word.sentence_end = removed.sentence_end or word.sentence_end
