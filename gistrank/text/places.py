"""Where phrases stand in a text, in any inflection."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import compress, count
from operator import not_
from typing import NamedTuple

from gistrank.text.analysis import Token, analyze, tokens
from gistrank.text.memo import Memo

Reader = Callable[[str, str], list[Token]]


class Place(NamedTuple):
    start: int
    end: int
    phrase: tuple[str, ...]


class Locator:
    """Each phrase is given as its terms.

    A run is the text between two spaces. What each holds is remembered, as analysing ten documents for their
    snippets would take longer than the search.
    """

    def __init__(self, phrases: Iterable[tuple[str, ...]]) -> None:
        self._starting_with: dict[str, list[tuple[str, ...]]] = {}
        for phrase in filter(None, phrases):
            self._starting_with.setdefault(phrase[0], []).append(phrase)
        self._firsts = frozenset(self._starting_with)

    def find(self, text: str, lang: str, read: Reader = tokens) -> Iterator[Place]:
        """In the order of their starts."""
        runs, (known, terms) = text.replace("\n", " ").split(" "), _memos(read)[lang]
        offset = passed = 0
        for at in compress(count(), map(not_, map(self._firsts.isdisjoint, map(terms.__getitem__, runs)))):
            offset, passed = offset + sum(map(len, runs[passed:at])) + at - passed, at
            own = known[runs[at]]
            for number, (term, start, _) in enumerate(own):
                for phrase in self._starting_with.get(term, ()):
                    found, shift, later = own[number : number + len(phrase)], 0, at + 1
                    while len(found) < len(phrase) and later < len(runs):
                        shift, later = shift + len(runs[later - 1]) + 1, later + 1
                        found += [
                            token._replace(end=token.end + shift)
                            for token in known[runs[later - 1]][: len(phrase) - len(found)]
                        ]
                    if tuple(token.term for token in found) == phrase:
                        yield Place(offset + start, offset + found[-1].end, phrase)


@cache
def _memos(read: Reader) -> Memo[tuple[Memo[list[Token]], Memo[tuple[str, ...]]]]:
    """Language -> each run's tokens, and its terms."""

    def terms(run: str, lang: str) -> tuple[str, ...]:
        return tuple(analyze(run, lang) if read is tokens else (token.term for token in read(run, lang)))

    return Memo(lambda lang: (Memo(lambda run: read(run, lang)), Memo(lambda run: terms(run, lang))))
