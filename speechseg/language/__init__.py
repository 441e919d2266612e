"""Which language a transcript is treated as."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from speechseg.errors import UsageError
from speechseg.transcript import Word

UNDETERMINED = "und"
SAMPLE_WORDS = 200
# Scripts that all but name their language, by the first word of a letter's Unicode name.
_SCRIPTS = {"CJK": "zh", "HANGUL": "ko", "THAI": "th", "GREEK": "el", "HEBREW": "he"}
_THREE_LETTERS = (
    "ara:ar cat:ca ces:cs cze:cs dan:da deu:de ger:de ell:el gre:el eng:en fas:fa fin:fi fra:fr fre:fr heb:he hin:hi "
    "hun:hu ind:id ita:it jpn:ja kor:ko nld:nl dut:nl nor:no pol:pl por:pt ron:ro rus:ru spa:es swe:sv tha:th tur:tr "
    "ukr:uk vie:vi zho:zh chi:zh cmn:zh"
)
_TWO_LETTERS = dict(pair.split(":") for pair in _THREE_LETTERS.split())
# Each language's commonest words. The other lists hold none that is common in English too, such as "a", "no" or "so".
_COMMON_WORDS = {
    "en": "the and of to a in is it that you i we he she they was were are be have has not this with for on what but "
    "so yeah yes okay do my at it's that's don't i'm",
    "ca": "el la els les de que un una és amb per del als això però més molt com seva aquest",
    "cs": "je se na že ale jak co jsem jsme jsou není pro tak když také ve byl bylo který",
    "da": "og det er en jeg ikke til af på som med har vi de kan hvad også meget være",
    "de": "der die das und ist nicht ich sie es wir ein eine zu den mit von auf für auch sich dass wie aber im",
    "es": "el la los las de que y en un una es por con para del se lo pero como muy más qué está su",
    "fi": "ja ei se että oli ovat mutta kun niin myös tämä hän minä mitä ole kuin",
    "fr": "le la les de des du et est un une que qui je il nous vous pas pour dans ce c'est avec sur au en",
    "id": "yang dan di ini itu dengan untuk tidak dari saya kita akan ada ke juga bisa",
    "it": "il la le di che e è un una non per con del della si sono ma questo anche più gli nel",
    "nl": "de het een en van ik je dat niet op zijn voor ook maar met er dit naar wij",
    "no": "og det er en jeg ikke til av på som med har vi de kan hva også mye være å",
    "pl": "nie się na że jest z w jak ale co czy tak dla są od jestem bardzo tego",
    "pt": "o os de que e uma é não com para da em dos das se mas mais eu você na muito",
    "ro": "și de la în este nu cu un o că pe din care să mai pentru sunt",
    "sv": "och det är en jag inte till av på som med har vi de kan vad också att ett för",
    "tr": "bir ve bu için ile çok ne daha ama gibi değil var ben olarak da de mi şey",
}
# A language is believed if this share of the words, and this many different ones, are on its list, and English has
# under half as many.
COMMON_SHARE, FEWEST_COMMON = 0.12, 3
# Without a list, this many words with hardly an English one and with accents on this share are some other language.
FEWEST_UNLISTED, ENGLISH_SHARE, ACCENTED_SHARE = 20, 0.06, 0.15


def base_code(name: str) -> str:
    """
    >>> base_code("pt_BR"), base_code("EN"), base_code("deu")
    ('pt', 'en', 'de')
    """
    code = re.split("[-_]", name.strip().lower())[0]
    return _TWO_LETTERS.get(code, code)


def language_code(name: str) -> str:
    """The code for a language that the user names."""
    code = base_code(str(name))
    if not re.fullmatch("[a-z]{2,3}", code):
        raise UsageError(f'the language is "{name}", but must be an ISO 639-1 code such as en or fr')
    return code


def evident_language(words: Sequence[Word]) -> str | None:
    """The language that the words plainly show: a code, UNDETERMINED, or None if they may be English.

    >>> [evident_language([*map(Word, text.split())]) for text in ("das ist nicht gut", "a tour de force in Las Vegas")]
    ['de', None]
    """
    return language_by_script(words) or _language_by_common_words(words)


def _language_by_common_words(words: Sequence[Word]) -> str | None:
    sample = Counter(word.text.lower().replace("’", "'").strip('.,;:?!¿¡"“”«» ') for word in _sample(words))
    found = {code: sample.keys() & common.split() for code, common in _COMMON_WORDS.items()}
    shares = {code: sum(sample[word] for word in own) / max(sample.total(), 1) for code, own in found.items()}
    best = max(shares, key=shares.__getitem__)
    # "a", "in" and "i" are on the English list, but are as common elsewhere.
    english = sum(sample[word] for word in found["en"] - {"a", "i", "in", "to", "on", "do"}) / max(sample.total(), 1)
    # Single letters may be English spelt out.
    different = sum(len(word) > 1 for word in found[best])
    if best != "en" and different >= FEWEST_COMMON and shares[best] >= max(COMMON_SHARE, 2 * english):
        return best
    accented = sum(count for word, count in sample.items() if word.isalpha() and not word.isascii())
    if sample.total() >= FEWEST_UNLISTED and english < ENGLISH_SHARE and accented >= ACCENTED_SHARE * sample.total():
        return UNDETERMINED
    return None


def _sample(words: Sequence[Word]) -> Sequence[Word]:
    return words[:: len(words) // SAMPLE_WORDS + 1]


def language_by_script(words: Sequence[Word]) -> str | None:
    """What the script alone shows: None for Latin letters, which could be English, else a code or UNDETERMINED.

    >>> [language_by_script([Word(text)]) for text in ("café", "雨停了", "雨がやんだ", "дождь")]
    [None, 'zh', 'ja', 'und']
    """
    sample = "".join([word.text[:20] for word in _sample(words)])
    if sample.isascii():
        return None
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in sample if letter.isalpha())
    if 2 * scripts["LATIN"] >= scripts.total():
        return None
    if 10 * (scripts["HIRAGANA"] + scripts["KATAKANA"]) > scripts.total():
        return "ja"
    return _SCRIPTS.get(scripts.most_common(1)[0][0], UNDETERMINED)
