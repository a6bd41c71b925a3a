"""Where phrases stand in a text, in any inflection."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from gistrank.text.analysis import Token, tokens
from gistrank.text.memo import Memo

Reader = Callable[[str, str], list[Token]]


class Place(NamedTuple):
    start: int
    end: int
    phrase: tuple[str, ...]


class Locator:
    """Each phrase is given as its terms."""

    def __init__(self, phrases: Iterable[tuple[str, ...]]) -> None:
        self._ending_with: dict[str, list[tuple[str, ...]]] = {}
        for phrase in filter(None, phrases):
            self._ending_with.setdefault(phrase[-1], []).append(phrase)

    def find(self, text: str, lang: str, read: Reader = tokens) -> Iterator[Place]:
        """In the order of their ends."""
        known, terms, starts, offset = _known(read)[lang], [], [], 0
        for run in text.replace("\n", " ").split(" "):
            for term, start, end in known[run]:
                terms.append(term)
                starts.append(offset + start)
                for phrase in self._ending_with.get(term, ()):
                    if tuple(terms[-len(phrase) :]) == phrase:
                        yield Place(starts[-len(phrase)], offset + end, phrase)
            offset += len(run) + 1


@cache
def _known(read: Reader) -> Memo[Memo[list[Token]]]:
    """Language -> text between two spaces -> its tokens. Looking them up is ten times as quick as reading."""
    return Memo(lambda lang: Memo(lambda run: read(run, lang)))
