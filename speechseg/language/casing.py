"""Capitals, where a language's differ from Unicode's defaults."""

from speechseg.language.lists import setting, word_list


def lower(text: str, language: str | None) -> str:
    """Lower case. "İ" becomes one letter, where `str.lower` gives two.

    >>> lower("IŞIK İYİ", "tr"), lower("İstanbul IS", "en")
    ('ışık iyi', 'istanbul is')
    """
    if "I" in text and setting(language, "dotless_i"):
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def upper(text: str, language: str | None) -> str:
    """
    >>> upper("iki", "tr"), upper("iki", "en")
    ('İKİ', 'IKI')
    """
    return (text.replace("i", "İ") if setting(language, "dotless_i") else text).upper()


def capital(word: str, language: str | None) -> str:
    """The word with a capital first letter.

    >>> capital("işte", "tr"), capital("ijs", "nl"), capital("ǆep", "hr")
    ('İşte', 'IJs', 'ǅep')
    """
    if word[:2] in word_list(language, "capital_digraphs"):
        return word[:2].upper() + word[2:]
    return (upper("i", language) if word[:1] == "i" else word[:1].title()) + word[1:]
