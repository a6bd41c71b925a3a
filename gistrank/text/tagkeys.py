"""A tag's identity across a portal, and its name in a URL."""

import re
import unicodedata
from functools import cache, partial

import regex

from gistrank.text.inflection import american, singular
from gistrank.text.languages import KNOWN, latin_language, word_language
from gistrank.text.memo import Memo
from gistrank.text.stems import russian_morphology, stem, unaccented

_SPELT_OUT = [
    (regex.compile(symbol), spelt)
    for symbol, spelt in [
        (r"(?<=\p{L})['’](?=\p{L})", ""),
        (r"(?<=\b\p{L})\.(?=\p{L}\b)", ""),  # U.S.
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<!\w)\.(?=(?i:net)\b)", " dot "),
        (r"(?<=\w\+{0,3})\+", " plus "),
        (r"(?<=\p{L})#", " sharp "),
        (r"(?<=\w ?)&(?= ?\w)", " and "),
    ]
]
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_PLURAL_IN_S = frozenset({"en", "fr", "es", "pt", "ca"})  # these share keys, so Paris is one tag in all
_ROMANCE_PLURALS = {
    "fr": [(regex.compile(r"(eau|[jfv]eu)x$"), r"\1"), (regex.compile(r"(?<=\w{3})aux$"), "al")],
    "es": [(regex.compile(r"(ion|dad|[dt]or|[^a]al)es$"), r"\1")],
    "pt": [(regex.compile(r"coes$"), "cao"), (regex.compile(r"([dt]or)es$"), r"\1")],
}
_ACRONYM_IN_S = re.compile("[A-Z]{3,4}S")  # CMOS is no plural of CMO, though CMOs is
_LONGEST_WORD = 64


def tag_key(text: str, lang: str) -> str:
    """Equal for the variants of a tag: plural, case form, capitals, hyphens, spacing, British spelling.

    It holds only letters, digits and "." (between numbers), and is empty where the text holds nothing.
    """
    if _ACRONYM_IN_S.fullmatch(text):
        return text.lower()
    if text.isascii() and text.isalnum():
        return _word_key(text, lang)
    keys, joined = _word_keys(lang if lang in KNOWN else ""), ""
    for word in _words(text):
        key = keys[word]
        joined += "." + key if joined[-1:].isdigit() and key[:1].isdigit() else key
    return joined


def slug(text: str, lang: str) -> str:
    """Lower-case words between hyphens. Its words, in title case or in capitals, have the key of `text`."""
    words = _words(text)
    keys = _word_keys(lang if lang in KNOWN else "")
    parts = []
    for number, word in enumerate(words, 1):
        english = word_language(word, lang) == "en"
        common_head = english and number == len(words) and word.islower()
        parts.append(singular(word) if common_head or keys[word] != keys[word.title()] else word.lower())
    return "-".join(parts)


@cache
def _word_keys(lang: str) -> Memo[str]:
    return Memo(partial(_word_key, lang=lang))


def _words(text: str) -> list[str]:
    if text.isascii() and text.replace("-", "").replace(" ", "").isalnum():
        return text.replace("-", " ").split()
    text = unicodedata.normalize("NFKC", text.replace("™", "")).replace("İ", "I")
    for symbol, spelt in _SPELT_OUT:
        text = symbol.sub(spelt, text)
    return _WORD.findall(text)


def _word_key(word: str, lang: str) -> str:
    if word.isascii() and latin_language(lang) == "en":
        return american(singular(word))
    lang = word_language(word, lang)
    folded = word.upper().casefold()
    if len(word) > _LONGEST_WORD:
        return unaccented(folded)
    if lang == "ru":
        parses = russian_morphology().parse(folded)  # an unknown word is likelier a name than a verb
        return unaccented(
            min(parses, key=lambda parse: not parse.is_known and "VERB" in parse.tag).normal_form
        )
    if lang not in _PLURAL_IN_S:
        return unaccented(stem(folded, lang))
    word = word if word.isascii() else unaccented(folded)
    for plural, ending in _ROMANCE_PLURALS.get(lang, ()):
        if plural.search(word.lower()):
            word = plural.sub(ending, word.lower())
    return american(singular(word))
