"""A cache for work that is done word by word."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

MAX_WORDS = 100_000  # about 15 MB; the commonest words are back soon after it is emptied
MAX_WORD_LENGTH = 64  # longer strings seldom come twice


class Memo(dict[str, T]):
    """`memo[word]` is `compute(word)`. A hit is one dict lookup, a third of the cost of `lru_cache`."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, word: str) -> T:
        value = self._compute(word)
        if len(self) >= MAX_WORDS:
            self.clear()
        if len(word) <= MAX_WORD_LENGTH:
            self[word] = value
        return value
