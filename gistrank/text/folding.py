"""Spellings that readers take for one word, made equal before the word is stemmed."""

import unicodedata

import regex

# Soft hyphen, zero-width joiner, direction marks, word joiner and byte order mark: they break no word.
INVISIBLE = "\u00ad\u200d\u200e\u200f\u2060\ufeff"
# Also: vowel points, Arabic's stretching stroke, Russian and Greek stress marks, and variation selectors.
_OPTIONAL = regex.compile(
    rf"[{INVISIBLE}\u0640\ufe00-\ufe0f]|(?<=[\p{{Arabic}}\p{{Hebrew}}\u0640])\p{{M}}+|(?<=\p{{Cyrillic}})\u0301"
)
_ARABIC = str.maketrans("أإآٱةىیک", "ااااهييك")
_PERSIAN = str.maketrans("أإآٱةىيك", "ااااهییک")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_DIGIT = regex.compile(r"\d")


def folded(word: str, lang: str) -> str:
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", word).replace("İ", "i").lower().replace("’", "'").replace("ß", "ss")
    word = _DIGIT.sub(lambda digit: str(int(digit[0])), _OPTIONAL.sub("", word))
    return word.translate(_PERSIAN if lang in ("fa", "ur") else _ARABIC)


def unstroked(stem: str) -> str:
    """Latin letters that are no plain letter with an accent, as people type them on a foreign keyboard."""
    return stem.translate(_STROKED)
