"""The one analysis chain: text to terms, for documents and queries alike."""

import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import regex

from gistrank.text.folding import INVISIBLE, folded, unstroked
from gistrank.text.languages import KNOWN, latin_language, word_language
from gistrank.text.memo import Memo
from gistrank.text.stems import stem, unaccented
from gistrank.text.stopwords import stop_words

ANALYSIS_VERSION = 2  # raise it with any change to the terms or tag keys that a text gets

MAX_TERM_LENGTH = 100
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
_WORD = regex.compile(
    rf"""
      [{UNSPACED}]+
    | \p{{L}}(?:\.\p{{L}}(?!{_LETTER}))+\.?(?<![{UNSPACED}]\.?)         # U.S.
    | (?<![\w.])\.(?i:net)(?!{_LETTER})
    | \d+(?:[.,]\d+)+
    | {_LETTER}+(?:[{INVISIBLE}]+{_LETTER}+)*
      (?:(?:\+\+|(?<!\w\w)\#)(?!{_LETTER}(?<!\d))|['’](?i:s|t|re|ll|ve|d|m)\b)?  # C++, C#, it's
    """,
    regex.VERBOSE | regex.V1,
)
_RUNS = Memo(_WORD.findall)  # text between two spaces: looking it up is quicker than reading it
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]").match
_CLITIC = regex.compile(r"'(?:s|re|ll|ve|d|m)$")
_THOUSANDS = regex.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_NO_TERM = regex.compile(r"[^\p{L}\p{N}\p{M}.,'+#]")
_SPELLABLE = regex.compile(rf"(?<!{_LETTER})[[\p{{L}}\p{{M}}]--[{UNSPACED}]]{{3,40}}(?!{_LETTER})", regex.V1)
_SPELT = Memo(lambda run: _SPELLABLE.findall(run.lower()))
_NEVER_ACRONYMS = frozenset({"and", "or", "not", "the"})  # in capitals, these are stress or query syntax
_SHOUTED_WORDS = 3  # so many words in capitals in a row are a headline; "US GDP" is not
_LONGEST_STOP_TERM = 5  # in the published lists, longer words are mostly adjectives and verbs


class Token(NamedTuple):
    term: str
    start: int
    end: int


def analyze(text: str, lang: str) -> list[str]:
    """The terms of `text`, in order, stop words among them."""
    words = list(chain.from_iterable(map(_RUNS.__getitem__, text.split())))
    terms = list(map(_terms(lang).__getitem__, words))
    if "" not in terms:
        return terms
    return [
        term for at, plain in enumerate(terms) for term in ((plain,) if plain else _split(words, at, lang))
    ]


def tokens(text: str, lang: str) -> list[Token]:
    """The same terms with their offsets. Those of Chinese and other unspaced scripts overlap."""
    matches = list(_WORD.finditer(text))
    words = [match[0] for match in matches]
    terms = _terms(lang)
    found = []
    for at, match in enumerate(matches):
        if term := terms[words[at]]:
            found.append(Token(term, *match.span()))
        elif _IS_UNSPACED(words[at]):
            for number, gram in enumerate(_grams(words[at])):
                start = match.start() + number // 2
                found.append(Token(gram, start, start + len(gram)))
        else:
            found += [Token(term, *match.span()) for term in _split(words, at, lang)]
    return found


def written_words(text: str) -> set[str]:
    """The words that a misspelling may stand for, in lower case. Stems would not do: a slip near a word's
    end keeps the stemmer from cutting it."""
    return set(chain.from_iterable(map(_SPELT.__getitem__, set(text.split()))))


def is_stop_term(term: str, lang: str) -> bool:
    """Whether a term says too little to match on, unless the query holds nothing else."""
    if len(term) == 1 and _IS_UNSPACED(term):
        return True
    return term in _stop_terms(word_language(term, lang))


def _split(words: list[str], at: int, lang: str) -> Iterator[str]:
    """The terms of a word that `_term` leaves open."""
    word = words[at]
    if _IS_UNSPACED(word):
        yield from _grams(word)
    elif word.isupper() and word.isalpha():
        yield _plain_term(word, lang) if _is_shouted(words, at, lang) else _acronym_term(word.lower())


def _grams(run: str) -> Iterator[str]:
    """Each character and each pair, in turn. A segmenter cuts a query otherwise than the sentence that holds
    it, whereas the grams of any part of a run stand side by side among those of the whole."""
    if len(plain := unicodedata.normalize("NFKC", run)) == len(run) and " " not in plain:
        run = plain  # half-width kana, and the compatibility ideographs of PDF text
    for at, character in enumerate(run):
        yield character
        if at + 1 < len(run):
            yield run[at : at + 2]


def _is_shouted(words: list[str], at: int, lang: str) -> bool:
    first = last = at
    while first > max(0, at - _SHOUTED_WORDS) and words[first - 1] == words[first - 1].upper():
        first -= 1
    while last < min(len(words) - 1, at + _SHOUTED_WORDS) and words[last + 1] == words[last + 1].upper():
        last += 1
    others = [word for word in words[first:at] + words[at + 1 : last + 1] if word.isupper()]
    stops = stop_words(latin_language(lang))
    if any(len(word) > 1 and word.lower() in stops - {"it", "us", "who"} for word in others):
        return True
    return len(others) + 1 >= _SHOUTED_WORDS and any(len(word) > 4 for word in others)


def _terms(lang: str) -> Memo[str]:
    return _known_terms(lang if lang in KNOWN else "")


@cache
def _known_terms(lang: str) -> Memo[str]:
    return Memo(partial(_term, lang=lang))


def _term(word: str, lang: str) -> str:
    """Empty where the word has several terms or none, or where its neighbours decide."""
    if _IS_UNSPACED(word):
        return ""
    if word.isupper() and _hides_acronym(word.lower(), lang):
        return ""
    return _plain_term(word, lang)


def _plain_term(word: str, lang: str) -> str:
    word = _NO_TERM.sub("", _CLITIC.sub("", folded(word[:MAX_TERM_LENGTH], lang)))
    if _THOUSANDS.fullmatch(word):
        return word.replace(",", "")
    if word[1:2] == "." and word[0].isalpha():
        word = word.replace(".", "")
        if _hides_acronym(word, lang):
            return _acronym_term(word)
    return unstroked(unaccented(stem(word, word_language(word, lang))))


def _hides_acronym(word: str, lang: str) -> bool:
    """Whether this is a stop word that means something else in capitals: IT, US, WHO."""
    if not (2 <= len(word) <= 4 and word.isalpha()) or word in _NEVER_ACRONYMS:
        return False
    return word in stop_words(word_language(word, lang))


def _acronym_term(word: str) -> str:
    return ".".join(word) + "."


@cache
def _stop_terms(lang: str) -> frozenset[str]:
    longest = MAX_TERM_LENGTH if lang in ("en", "ru") else _LONGEST_STOP_TERM
    return frozenset(_plain_term(word, lang) for word in stop_words(lang) if len(word) <= longest)
