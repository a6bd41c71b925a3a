"""Which language a text, or one word of it, is in. Languages go by their ISO 639-1 codes."""

import re
from functools import lru_cache

import gcld3

from gistrank.text.stopwords import stop_words

SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hr": "serbian", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_CYRILLIC_LANGUAGES = frozenset({"ru", "uk", "bg", "sr", "be", "mk", "kk", "ky", "mn", "tg"})
_OTHER_SCRIPTS = frozenset("ar bg bn el fa he hi hy ja ko ne ru ta th uk ur yi zh".split())
KNOWN = frozenset(SNOWBALL) | _OTHER_SCRIPTS | {"lv", "sk", "sl", "vi"}

_SYNONYMS = {"iw": "he", "nb": "no", "nn": "no", "bs": "hr", "ms": "id", "greek": "el", "farsi": "fa"}
_ENGLISH_EVERY = 200  # characters; English prose has a "the" or "and" every 70 or so, and is told at once
_NEARLY_ASCII = 1.02  # bytes a character: English with a few dashes, curly quotes and symbols
_SAMPLE = 600  # characters from each of a text's start, middle and end
_ENOUGH = 100  # characters, from which CLD3's word is taken for any language that it is sure of
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN = re.compile("[A-Za-z\u00c0-\u024f]")
_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_NOT_RUSSIAN = re.compile("[\u0452-\u04ff]")
# Chinese and Russian texts hold English names and code, so the other script needs no majority.
_LETTERS_A_SIGN, _LATIN_AMONG = 5, 2

_detector = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=3 * _SAMPLE)


def identify(text: str) -> str:
    """The language of `text`, by CLD3. Where the text is too short to tell, its script decides."""
    nearly_ascii = len(text.encode(errors="replace")) <= _NEARLY_ASCII * len(text)
    if nearly_ascii and text.count(" the ") + text.count(" and ") > len(text) / _ENGLISH_EVERY:
        return "en"
    if len(text) > 3 * _SAMPLE:
        text = " ".join(text[start : start + _SAMPLE] for start in (0, len(text) // 2, len(text) - _SAMPLE))
    text = text.encode(errors="replace").decode()
    han, cyrillic, latin = (len(script.findall(text)) for script in (_HAN, _CYRILLIC, _LATIN))
    if _LETTERS_A_SIGN * han > latin + cyrillic:
        return "ja" if _KANA.search(text) else "ko" if _HANGUL.search(text) else "zh"
    if mostly_cyrillic := _LATIN_AMONG * cyrillic > latin:
        text = _LATIN.sub("", text)
    guess = _detector.FindLanguage(text)
    code = None if "Latn" in guess.language else known(guess.language)
    if mostly_cyrillic:
        sure = code in _CYRILLIC_LANGUAGES and (len(text) > _ENOUGH or _NOT_RUSSIAN.search(text))
        return code if code and sure else "ru"
    if code is None or code == "en":
        return "en"
    if 2 * latin < sum(map(str.isalpha, text)):
        return code
    # Names and codes can look like any language, but its prose would hold its stop words or its letters.
    words = {word for word in text.split() if word.islower() and word.isalpha()}
    own = [word for word in words if not word.isascii() or (len(word) > 1 and word in stop_words(code))]
    trusted = code in KNOWN or (guess.is_reliable and len(text) > _ENOUGH)
    return code if trusted and len(own) > len(words & stop_words("en")) else "en"


@lru_cache(maxsize=1024)
def known(name: str) -> str | None:
    """The code for `en-US`, `EN`, `eng` or `English`; None for what names no language.

    A language that is not in `KNOWN` keeps its code, and its words are searched as they are written."""
    name = re.split(r"[-_ (]", name.strip().lower(), maxsplit=1)[0]
    if name not in KNOWN and name not in _SYNONYMS:
        import iso639

        spelling = next((form for form in (name, name.title()) if iso639.is_language(form)), None)
        found = iso639.Lang(spelling) if spelling else None
        name = (found.pt1 or (found.pt2t if found.type() == "Living" else "")) if found else ""
    return _SYNONYMS.get(name, name) or None


def language_of(text: str, given: str | None) -> str:
    return (known(given) if given else None) or identify(text)


def word_language(word: str, lang: str) -> str:
    """The language of one word in a text in `lang`: Latin letters among Russian or Chinese are English."""
    if word.isascii() or _LATIN.match(word):
        return latin_language(lang)
    if lang not in _CYRILLIC_LANGUAGES and _CYRILLIC.match(word):
        return "ru"
    return lang


def latin_language(lang: str) -> str:
    return "en" if lang in _OTHER_SCRIPTS else lang
