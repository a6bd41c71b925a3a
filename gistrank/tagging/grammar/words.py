"""Cut a text into words, and give each its role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

import regex

from gistrank.tagging.grammar import chinese, generic, roles
from gistrank.tagging.grammar.casing import doubtful_places, guessed, witnessed
from gistrank.tagging.grammar.english import CASINGS, DOUBT, read_english
from gistrank.tagging.grammar.russian import nominative, russian_role
from gistrank.text.languages import word_language
from gistrank.text.memo import Memo
from gistrank.text.tagkeys import tag_key

BREAK, FULL_STOP = "\n", "\r"  # the words after a heading or list item, and after a sentence

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_LETTER = rf"[[\w]--[{_UNSPACED}]]"
_WORD = rf"""
      \p{{Han}}+ | [\p{{Katakana}}ー]+ | \p{{Hiragana}}+
    | (?:https?://|www\.)[!-~]+ | [\w.+-]{{1,64}}@[\w-]+\.[\w.]+    # addresses
    | (?:\p{{L}}\.){{2,}}(?:-\p{{L}}+)? | ^(?:\p{{Lu}}|St|Mt|Ft)\.$  # U.S., John F. Kennedy
    | (?<![\w.])\.(?i:net)\b | <[A-Z][A-Z.]{{0,7}}>                 # .NET, a share's ticker
    | ['’][sS]\b
    | {_LETTER}+(?:(?:[-‐‑&/]|\.(?!\p{{Lu}}\p{{Ll}})|(?<=\d),(?=\d)|['’](?![sS]\b)){_LETTER}+)*
      (?:\+\+\d*|(?<=\b\p{{L}})\#)?
    | \S
"""
_ELISION = r"(?i:[cdjlmnst]|\w*qu|\w{1,2}ll|un)['’](?=\w) |"  # l'économie, dell'anno
_IS_HAN = regex.compile(r"\p{Han}").match
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
_NO_WORD = regex.compile(r"://|^<|^www\.|@|^_|_$|\p{Hiragana}|(?:/.*){3}")
_LONGEST_WORD = 40
_ENGLISH = "?"  # the role of a word that is left to the network
_FOREIGN = regex.compile(f"[^{_ENGLISH}{roles.BOUNDARY}{roles.PUNCTUATION}]")


@dataclass(frozen=True, slots=True)
class Words:
    """A text's words and punctuation in order, with a line break before and after each sentence."""

    lang: str
    written: list[str]
    starts: list[int]  # in the text
    plain: list[str]  # without the capitals that only their place gave them
    roles: str
    keys: list[str]  # each word's `tag_key`
    title_end: int  # the words before this one are the title's

    def phrase(self, first: int, last: int) -> str:
        """The words from `first` to before `last`, as a tag shows them."""
        words = self.plain[first:last]
        if self.roles[first] in roles.RUSSIAN:
            words = nominative(words, self.roles[first:last], self.plain[first - 1])
        text = words[0]
        for word in words[1:]:
            glued = word[0] in "'’" or text[-1] in "'’"
            if not glued and not (word.isascii() and text.isascii()):
                glued = bool(_IS_UNSPACED(word) or _IS_UNSPACED(text[-1]))
            text += word if glued else " " + word
        return text

    def nouns_and_adjectives(self) -> str:
        wanted = roles.IN_PHRASE.replace(roles.LINK, "").replace(roles.HAN_VERB, "")
        return " ".join(word for word, role in zip(self.plain, self.roles, strict=True) if role in wanted)


def read_words(text: str, sentences: Sequence[tuple[int, int]], lang: str, titled: bool) -> Words:
    """`titled` says that the first sentence is a title."""
    _, role_of, key_of = _memos(lang)
    written, starts = split_words(text, sentences, lang)
    doubtful, plain = doubtful_places(written, lang), list(written)
    for at, form in witnessed(written, doubtful, lang).items():
        plain[at] = form
        doubtful.remove(at)
    for at in [at for at in doubtful if role_of[plain[at]] != _ENGLISH]:
        plain[at] = guessed(plain[at], word_language(plain[at], lang))
        doubtful.remove(at)
    found = "".join(map(role_of.__getitem__, plain))
    found = generic.resolve(found if text.isascii() else chinese.resolve(found), lang)
    if _ENGLISH in found:
        found = _with_english(plain, found, doubtful)
    title_end = found.find(roles.BOUNDARY, 1) if titled else 0
    return Words(lang, written, starts, plain, found, list(map(key_of.__getitem__, plain)), title_end)


def split_words(text: str, sentences: Sequence[tuple[int, int]], lang: str) -> tuple[list[str], list[int]]:
    """The words of these sentences, and where each starts."""
    split, find = _memos(lang)[0].__getitem__, text.find
    words, starts = [BREAK], [0]
    for at, end in sentences:
        full_stop = text[end - 1] == "." and text[end - 3 : end - 2] != "."
        sentence = list(chain.from_iterable(map(split, text[at : end - full_stop].split())))
        for word in sentence:
            starts.append(at := find(word, at))
            at += len(word)
        words += *sentence, FULL_STOP if text[end - 1] in ".!" else BREAK
        starts.append(end)
    return words, starts


def _with_english(plain: list[str], found: str, doubtful: set[int]) -> str:
    """The roles with the English words' filled in. The doubtful ones among `plain` are recased."""
    shown = list(plain)
    for at in doubtful:
        shown[at] = DOUBT + plain[at]
    for foreign in _FOREIGN.finditer(found):
        shown[foreign.start()] = ","
    learned, casings = read_english(shown)
    for at in doubtful:
        casing = casings[at] or learned[at] in roles.NAMES  # a name keeps its first capital
        if not casing or (plain[at].isupper() and plain[at].isalpha()):
            plain[at] = CASINGS[casing](plain[at])
    return "".join([new if old == _ENGLISH else old for old, new in zip(found, learned, strict=True)])


@cache
def _memos(lang: str) -> tuple[Memo[Sequence[str]], Memo[str], Memo[str]]:
    elides = lang in ("fr", "it", "ca")
    pattern = regex.compile((_ELISION if elides else "") + _WORD, regex.VERBOSE | regex.V1)

    def split(chunk: str) -> Sequence[str]:
        bare = chunk.removesuffix(",")
        if bare.isascii() and all(map(str.isalnum, bare.split("-"))):  # nearly all, and the pattern is slow
            return (chunk,) if bare == chunk else (bare, ",")
        words = pattern.findall(chunk)
        if chunk.isascii() or lang == "ja":
            return words
        return [part for word in words for part in (chinese.segment(word) if _IS_HAN(word) else (word,))]

    return Memo(split), Memo(partial(_role, lang=lang)), Memo(partial(tag_key, lang=lang))


def _role(word: str, lang: str) -> str:
    """What can be said of a word out of context."""
    if len(word) > _LONGEST_WORD and not _IS_UNSPACED(word):
        return roles.PUNCTUATION
    if not (word.isascii() and word.isalpha()):
        if word.isspace():
            return roles.BOUNDARY
        if not (any(map(str.isalnum, word)) or (word, lang) == ("&", "en")) or _NO_WORD.search(word):
            return roles.PUNCTUATION
        if _IS_UNSPACED(word):
            if lang != "ja" and _IS_HAN(word):
                return chinese.chinese_role(word)
            return roles.HAN_NOUN if word[1:] else roles.OTHER
    if (lang := word_language(word, lang)) == "en":
        return _ENGLISH
    return russian_role(word) if lang == "ru" else generic.generic_role(word, lang)
