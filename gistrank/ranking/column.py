"""One field of several documents, with the positions of its terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gistrank.records import Field
from gistrank.stores.protocol import Phrase

if TYPE_CHECKING:
    from gistrank.ranking.suffix_tree import SuffixTree

Counts = NDArray[np.intp]

PROSE: tuple[Field, ...] = ("title", "text")  # the fields in which word order means something
GAP = "  "  # between two runs of terms: no phrase crosses it, and it adds nothing to a length
_SCANS_A_SORT = 200  # sorting the positions by term costs about as much as this many scans


def term_codes(tokens: str) -> NDArray[np.int64]:
    """A 64-bit hash for each position of the space-separated terms; 0 in a gap. Valid in this process."""
    terms = tokens.split(" ")
    return np.fromiter(map(hash, terms), np.int64, len(terms))


class Column:
    """`tokens` holds each document's terms, joined by spaces; `texts` the same as written; `langs` their
    languages. The documents' positions run on from one to the next, so one step serves them all."""

    def __init__(self, tokens: Sequence[str], texts: Sequence[str], langs: Sequence[str]) -> None:
        self.tokens, self.texts, self.langs = tokens, texts, langs
        self._scans = 0

    def __len__(self) -> int:
        return len(self.tokens)

    def positions(self, term: str) -> Counts:
        """Where the term stands, ascending."""
        if self._scans < _SCANS_A_SORT:
            self._scans += 1
            return (self._codes == hash(term)).nonzero()[0]
        order, codes = self._sorted
        return order[codes.searchsorted(hash(term)) : codes.searchsorted(hash(term), "right")]

    def occurrences(self, phrase: Phrase) -> Counts:
        """Where the phrase starts: its terms stand at consecutive positions from there."""
        starts = self.positions(phrase[0])
        for offset, term in enumerate(phrase[1:], 1):
            if starts.size:
                starts = np.intersect1d(starts, self.positions(term) - offset, assume_unique=True)
        return starts

    def frequencies(self, phrase: Phrase) -> Counts:
        """Each document's occurrences of the phrase."""
        return self._per_document(self.occurrences(phrase))

    @cached_property
    def lengths(self) -> Counts:
        return self._slots - self._per_document((self._codes == 0).nonzero()[0])

    @cached_property
    def content_lengths(self) -> Counts:
        """Lengths without stop words."""
        from gistrank.text.analysis import is_stop_term

        pairs = zip(self.tokens, self.langs, strict=True)
        return np.array([sum(not is_stop_term(t, lang) for t in terms.split()) for terms, lang in pairs], int)

    @cached_property
    def suffix_tree(self) -> "SuffixTree":
        from gistrank.ranking.suffix_tree import SuffixTree, strings_of

        return SuffixTree([strings_of(text) for text in self.texts])

    @cached_property
    def _codes(self) -> NDArray[np.int64]:
        return term_codes(GAP.join([*self.tokens, ""]))[:-1]

    @cached_property
    def _sorted(self) -> tuple[Counts, NDArray[np.int64]]:
        order = self._codes.argsort(kind="stable")
        return order, self._codes[order]

    @cached_property
    def _slots(self) -> Counts:
        """The positions that each document takes, with the gap after it."""
        return np.array([terms.count(" ") + 2 for terms in self.tokens], np.intp)

    @cached_property
    def _ends(self) -> Counts:
        return self._slots.cumsum()

    def _per_document(self, positions: Counts) -> Counts:
        return np.bincount(self._ends.searchsorted(positions, "right"), minlength=len(self))
