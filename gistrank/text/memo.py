"""Caches for work that is done word by word."""

from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

# In all memos together, as each language has its own: about 80 MB. They are then emptied, and the commonest
# words are soon back.
MAX_WORDS = 500_000
MAX_WORD_LENGTH = 64  # longer strings seldom come twice

_kept = count(1)
_memos: "WeakValueDictionary[int, Memo[Any]]" = WeakValueDictionary()


class Memo(dict[str, T]):
    """`memo[word]` is `compute(word)`. A hit is one dict lookup, a third of the cost of `lru_cache`."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute
        _memos[id(self)] = self

    def __missing__(self, word: str) -> T:
        value = self._compute(word)
        if len(word) <= MAX_WORD_LENGTH:
            if next(_kept) % MAX_WORDS == 0:
                _empty_all()
            self[word] = value
        return value


def _empty_all() -> None:
    for reference in _memos.valuerefs():  # a copy, as other threads may be adding memos
        if memo := reference():
            memo.clear()
