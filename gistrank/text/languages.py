"""Which language a text, or one word of it, is in. Languages go by their ISO 639-1 codes."""

import re
from functools import cache

import pycld2

from gistrank.text.stopwords import stop_words

SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hr": "serbian", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_CYRILLIC_LANGUAGES = frozenset({"ru", "uk", "bg", "sr"})
_OTHER_SCRIPTS = frozenset("ar bg bn el fa he hi hy ja ko ne ru ta th uk ur yi zh".split())
KNOWN = frozenset(SNOWBALL) | _OTHER_SCRIPTS | {"lv", "sk", "sl", "vi"}

_SYNONYMS = {"iw": "he", "nb": "no", "nn": "no", "bs": "hr", "ms": "id"}
_ENGLISH_EVERY = 200  # characters; English prose has a "the" or "and" every 70 or so, and is told at once
_SAMPLE = 600  # characters from each of a text's start, middle and end
_NO_LETTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_UNSHOUTED = re.compile(r"\b[A-Z]?[a-z]+\b")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN = re.compile("[A-Za-z\u00c0-\u024f]")
_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


def identify(text: str) -> str:
    """The language of `text`, by CLD2. Where the text is too short to tell, its script decides."""
    if text.isascii() and text.count(" the ") + text.count(" and ") > len(text) / _ENGLISH_EVERY:
        return "en"
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in (0, len(text) // 2, len(text) - _SAMPLE))
    text = _NO_LETTERS.sub(" ", text)
    plain = text.isascii()
    reliable, _, guesses = pycld2.detect(text, isPlainText=True, bestEffort=not plain)
    code = known(guesses[0][1]) if reliable or not plain else None
    if plain:
        # Names and codes can look like any language, but its prose would hold its stop words.
        return (
            code
            if code
            and (code == "en" or not stop_words(code).isdisjoint(map(str.lower, _UNSHOUTED.findall(text))))
            else "en"
        )
    if _HAN.search(text) and (code is None or code == "ja"):
        return "ja" if _KANA.search(text) else "zh"
    return code or ("ru" if _CYRILLIC.search(text) else "en")


def known(name: str) -> str | None:
    """The code for `en-US`, `EN` or `English`; None for what names no language that is known here."""
    name = re.split(r"[-_ (]", name.strip().lower(), maxsplit=1)[0]
    code = _codes().get(name, name)
    code = _SYNONYMS.get(code, code)
    return code if code in KNOWN else None


def language_of(text: str, given: str | None) -> str:
    return (known(given) if given else None) or identify(text)


def word_language(word: str, lang: str) -> str:
    """The language of one word in a text in `lang`: Latin letters among Russian or Chinese are English."""
    if _LATIN.match(word) or word.isascii():
        return latin_language(lang)
    if lang not in _CYRILLIC_LANGUAGES and _CYRILLIC.match(word):
        return "ru"
    return lang


def latin_language(lang: str) -> str:
    return "en" if lang in _OTHER_SCRIPTS else lang


@cache
def _codes() -> dict[str, str]:
    return {name.lower(): code for name, code in pycld2.LANGUAGES}
