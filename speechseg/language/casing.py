"""Capitals, where a language's differ from Unicode's defaults."""

import re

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


def as_name(word: str, language: str | None) -> str:
    """A lower-case word that is known to hold a capital, with its capitals where the language puts them.

    >>> as_name("d'aix-en-provence", "fr"), as_name("e-mail", "de"), as_name("paris-based", "en")
    ("d'Aix-en-Provence", 'E-Mail', 'Paris-based')
    """
    elided, apostrophe, rest = word.partition("'")
    if rest and elided in word_list(language, "elided_before_names"):
        return elided + apostrophe + as_name(rest, language)
    if small := word_list(language, "small_in_compounds"):
        word = re.sub(r"(?<=-)\w+", lambda part: part[0] if part[0] in small else capital(part[0], language), word)
    # "3D" and "5G" have theirs after the number.
    return capital(re.sub(r"^\d+[a-z]\b", lambda found: found[0].upper(), word), language)
