"""What is known of languages and scripts before any document is seen. The word lists are the files in `data`."""

from speechseg.language.codes import UNDETERMINED, base_code, language_code
from speechseg.language.detection import evident_language, likely_language
from speechseg.language.lists import setting, stop_words, word_list

__all__ = [
    "UNDETERMINED",
    "base_code",
    "evident_language",
    "language_code",
    "likely_language",
    "setting",
    "stop_words",
    "word_list",
]
