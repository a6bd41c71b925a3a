"""Where a text names a tag. Words go by their tag keys, as stems would join access and accessibility."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import regex

from gistrank.records import Span
from gistrank.text.analysis import UNSPACED
from gistrank.text.languages import KNOWN
from gistrank.text.memo import Memo
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.keywords import Name

_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+"
# A compound is one word, so "long-term" does not name "term". A mark or a line's end is a word with no key.
_WORD = regex.compile(
    rf"(?:\p{{Lu}}\.){{2,}}|(?:(?<!\S)\.)?{_LETTERS}(?:[-‐._'’&]{_LETTERS})*[+#]{{0,2}}|\S|\n", regex.V1
)
_RUNS = Memo(_WORD.findall)  # text between two spaces: looking it up is quicker than reading it


class Words(NamedTuple):
    """A title, then its text. Each ends in a word with no key."""

    written: list[str]
    keys: list[str]
    title_length: int

    @classmethod
    def of(cls, title: str, text: str, lang: str) -> "Words":
        heading = _written(title)
        written = [*heading, "\n", *_written(text), "\n"]
        keys = _keys(lang if lang in KNOWN else "")
        return cls(written, list(map(keys.__getitem__, written)), len(heading))


class Finder:
    """A key is its words' keys joined, so "cyber security" and "cybersecurity" find each other."""

    def __init__(self, names: Iterable[Name]) -> None:
        self._capitals: dict[str, bool] = {}  # key -> whether it is an acronym: WHO is not who
        for name in names:
            self._capitals[name.key] = name.label.isupper() and self._capitals.get(name.key, True)
        self._starts = {key[:end] for key in self._capitals for end in range(1, len(key) + 1)}

    def find(self, words: Words) -> dict[str, list[Span]]:
        """Key -> its places, in words. Names may overlap."""
        found = defaultdict(list)
        keys, starts = words.keys, self._starts
        for start in [at for at, key in enumerate(keys) if key in starts]:
            key, end = keys[start], start + 1
            while key in starts:
                if key in self._capitals and not (self._capitals[key] and _is_plain(words.written[start])):
                    found[key].append((start, end))
                if not keys[end]:
                    break
                key += ("." if key[-1].isdigit() and keys[end][0].isdigit() else "") + keys[end]
                end += 1
        return found


def _written(text: str) -> list[str]:
    return list(chain.from_iterable(map(_RUNS.__getitem__, text.split(" "))))


def _is_plain(word: str) -> bool:
    return word[1:].islower() and word[1:2].islower()


@cache
def _keys(lang: str) -> Memo[str]:
    return Memo(partial(tag_key, lang=lang))
