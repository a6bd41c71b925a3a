"""Cut a text into words, and give each its kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

import regex

from gistrank.tagging.grammar import chinese, english, generic
from gistrank.tagging.grammar.casing import BREAK, FULL_STOP, natural_case
from gistrank.tagging.grammar.lexicon import english_kind, is_common
from gistrank.tagging.grammar.russian import is_russian_first_name, nominative, russian_kind
from gistrank.text.languages import latin_language, word_language
from gistrank.text.memo import Memo
from gistrank.text.tagkeys import tag_key

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\w]--[{_UNSPACED}]]"
_WORD = rf"""
      \p{{Han}}+ | [\p{{Katakana}}ー]+ | \p{{Hiragana}}+
    | (?:https?://|www\.)[!-~]+ | [\w.+-]{{1,64}}@[\w-]+\.[\w.]+    # addresses
    | (?:\p{{L}}\.){{2,}}(?:-\p{{L}}+)? | ^(?:\p{{Lu}}|St|Mt|Ft)\.$  # U.S., John F. Kennedy
    | (?<![\w.])\.(?i:net)\b
    | ['’][sS]\b
    | {_LETTER}+(?:(?:[-‐‑&/]|\.(?!\p{{Lu}}\p{{Ll}})|(?<=\d),(?=\d)|['’](?![sS]\b)){_LETTER}+)*
      (?:\+\+\d*|(?<=\b\p{{L}})\#)?
    | \S
"""
_ELISION = r"(?i:[cdjlmnst]|\w*qu|\w{1,2}ll|un)['’](?=\w) |"  # l'économie, dell'anno
_IS_HAN = regex.compile(r"\p{Han}").match
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
_NO_WORD = regex.compile(r"://|^www\.|@|^_|_$|\p{Hiragana}|(?:/.*){3}")
_TICKER = regex.compile(r"<[A-Z][A-Z.]{0,7}>")
_PLACE_PREFIXES = frozenset("San Santa Los Las El La Le Sao Saudi Latin Sri Puerto".split())
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class Words:
    """A text's words and punctuation in order, with a line break before and after each sentence."""

    lang: str
    written: list[str]
    plain: list[str]  # without the capitals that only their place gave them
    kinds: str
    keys: list[str]  # each word's `tag_key`
    title_end: int  # the words before this one are the title's

    def phrase(self, first: int, last: int) -> str:
        """The words from `first` to before `last`, as a tag shows them."""
        words, kinds = self.plain[first:last], self.kinds[first:last]
        if kinds[0] in "ARGQ":
            words = nominative(words, kinds)
        text = words[0]
        for word in words[1:]:
            glued = word[0] in "'’" or text[-1] in "'’"
            if not glued and not (word.isascii() and text.isascii()):
                glued = bool(_IS_UNSPACED(word) or _IS_UNSPACED(text[-1]))
            text += word if glued else " " + word
        return text

    def nouns_and_adjectives(self) -> str:
        return " ".join(
            word for word, kind in zip(self.plain, self.kinds, strict=True) if kind in "jwnaszPeFfHJARGQ"
        )

    def starts(self, text: str) -> list[int]:
        """Where each word starts in the text that it was read from."""
        at, found = 0, []
        for word in self.written:
            if word.isspace():
                found.append(at)
            else:
                at = text.find(word, at)
                found.append(at)
                at += len(word)
        return found


def read_words(text: str, sentences: Sequence[tuple[int, int]], lang: str, titled: bool) -> Words:
    """`titled` says that the first sentence is a title. `lang` is one of `languages.KNOWN`."""
    split, kind, key = _memos(lang)
    chunks = [BREAK]
    for start, end in sentences:
        full_stop = text[end - 1] == "." and text[end - 3 : end - 2] != "."
        chunks += text[start : end - full_stop].split()
        chunks.append(FULL_STOP if text[end - 1] in ".!" else BREAK)
    written = list(chain.from_iterable(map(split.__getitem__, chunks)))
    plain = natural_case(written, lang, titled)
    kinds = "".join(map(kind.__getitem__, plain))
    kinds = english.resolve(plain, kinds) if latin_language(lang) == "en" else kinds
    if "U" in kinds or "E" in kinds or "K" in kinds:
        kinds = chinese.resolve(kinds)
    kinds = generic.resolve(kinds, lang)
    return Words(
        lang, written, plain, kinds, list(map(key.__getitem__, plain)), kinds.find(".", 1) if titled else 0
    )


def is_full_name(name: list[str], lang: str) -> bool:
    """Whether this is a first name and a surname, as "South Sudan" and "China Airlines" are not."""
    first, *initials, last = name
    if word_language(first, lang) == "ru":
        return is_russian_first_name(first)
    if lang != "en" or not (first.istitle() and last.isalpha() and not last.isupper()):
        return False
    if initials:
        return initials[0].endswith(".")
    return not (is_common(first.lower()) or is_common(last.lower()) or first in _PLACE_PREFIXES)


@cache
def _memos(lang: str) -> tuple[Memo[Sequence[str]], Memo[str], Memo[str]]:
    elides = lang in ("fr", "it", "ca")
    pattern = regex.compile((_ELISION if elides else "") + _WORD, regex.VERBOSE | regex.V1)

    def split(chunk: str) -> Sequence[str]:
        if (chunk.isascii() and chunk.isalnum()) or chunk.isspace():
            return (chunk,)
        if chunk.isascii() and chunk[:-1].isalnum() and chunk[-1] in ",;:)":
            return chunk[:-1], chunk[-1]
        if chunk.isascii() and all(map(str.isalnum, chunk.split("-"))):
            return (chunk,)
        words = pattern.findall(_TICKER.sub(" ", chunk) if "<" in chunk else chunk)
        if chunk.isascii() or lang == "ja":
            return words
        return [part for word in words for part in (chinese.segment(word) if _IS_HAN(word) else (word,))]

    return Memo(split), Memo(partial(_kind, lang=lang)), Memo(partial(tag_key, lang=lang))


def _kind(word: str, lang: str) -> str:
    if not (word.isascii() and word.isalpha()):
        if word.isspace():
            return "."
        if not any(map(str.isalnum, word)) or _NO_WORD.search(word):
            return ","
        if _IS_UNSPACED(word):
            return chinese.chinese_kind(word) if lang != "ja" and _IS_HAN(word) else "H" if word[1:] else "x"
    if len(word) > _LONGEST_WORD:
        return ","
    if lang != "en" or not word.isascii():
        lang = word_language(word, lang)
    if lang == "en":
        return english_kind(word)
    return russian_kind(word) if lang == "ru" else generic.generic_kind(word, lang)
