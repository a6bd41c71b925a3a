"""Words reduced for comparison: folded, stemmed by Snowball, or in their Russian dictionary form."""

import threading
import unicodedata
from functools import cache
from typing import Any

import regex
import Stemmer

from gistrank.text.languages import SNOWBALL

_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")
_stemming = threading.Lock()  # a stemmer keeps the word that it works on


def stem(word: str, lang: str) -> str:
    """The stem of a lower-case word; the word itself in a language that has no stemmer."""
    if lang not in SNOWBALL:
        return word
    with _stemming:
        return str(_stemmer(lang).stemWord(word)) or word


def unaccented(word: str) -> str:
    """Without the accents on Latin letters, which people leave out when they type."""
    if word.isascii():
        return word
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).replace("ё", "е")


@cache
def russian_morphology() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@cache
def _stemmer(lang: str) -> Any:
    return Stemmer.Stemmer(SNOWBALL[lang], 0)
