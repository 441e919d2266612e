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
