"""English word forms."""

import re

from speechseg.topic.titles.tagger import english_tagger


def gerund(verb: str) -> str:
    """The -ing form, or "" if the tagger's vocabulary does not have it.

    >>> [gerund(verb) for verb in ("run", "hire", "plan", "visit", "tie", "see", "xyzzy")]
    ['running', 'hiring', 'planning', 'visiting', 'tying', 'seeing', '']
    """
    stems = [verb]
    if verb.endswith("ie"):
        stems = [verb[:-2] + "y"]
    elif re.search("[^eo]e$", verb):
        stems = [verb[:-1]]
    elif re.search("[^aeiou][aeiou][^aeiouwxy]$", verb):
        stems = [verb + verb[-1], verb]
    return next((stem + "ing" for stem in stems if stem + "ing" in english_tagger().words), "")


def indefinite_article(word: str) -> str:
    """
    >>> [indefinite_article(word) for word in ("update", "user", "hour", "ml", "model")]
    ['an', 'a', 'an', 'an', 'a']
    """
    return "an" if re.match("(?!eu|one|uni|u[^aeioun][aeiou])[aeiou]|hour|honest|[fhlmnrsx][^aeiouy]*$", word) else "a"


def plural(noun: str) -> str:
    """The regular plural, or "" if the tagger's vocabulary does not have it.

    >>> [plural(noun) for noun in ("test", "library", "key", "branch", "child")]
    ['tests', 'libraries', 'keys', 'branches', '']
    """
    form = re.sub("(?<=[^aeiou])y$", "ie", noun) + ("es" if re.search("(s|x|ch|sh)$", noun) else "s")
    return form if form in english_tagger().words else ""
