"""One field of several documents, with the positions of its terms."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gistrank.records import Field
from gistrank.stores.protocol import Phrase
from gistrank.text.analysis import is_stop_term

if TYPE_CHECKING:
    from gistrank.ranking.suffix_tree import SuffixTree

Counts = NDArray[np.intp]

PROSE: tuple[Field, ...] = ("title", "text")
ORDERED: tuple[Field, ...] = (*PROSE, "aside")  # the fields in which word order means something
GAP = "  "  # between two runs of terms: no phrase crosses it, and it adds nothing to a length

_HEAD = 8  # bytes
_HEAD_MASKS = np.array([256**size - 1 for size in range(_HEAD + 1)], np.uint64)


class Column:
    """`tokens` holds each document's terms, joined by spaces; `texts` the same as written; `langs` their
    languages.

    The documents' positions run on from one to the next, so one step serves them all. A string for each
    position would double a search's time, so each has a head instead: its term's first bytes as one number.
    """

    def __init__(self, tokens: Sequence[str], texts: Sequence[str], langs: Sequence[str]) -> None:
        self.tokens, self.texts, self.langs = tokens, texts, langs
        encoded = [terms.encode() for terms in tokens]
        joined = GAP.encode().join([*encoded, bytes(_HEAD)])
        self._bytes = np.frombuffer(joined, np.uint8)
        stops = (self._bytes == ord(" ")).nonzero()[0]
        self._starts = np.concatenate(([0], stops + 1))[:-1]
        self._sizes = stops - self._starts
        at_each_byte = np.ndarray(len(joined) - _HEAD + 1, "<u8", joined, strides=(1,))
        self.heads: NDArray[np.uint64] = at_each_byte[self._starts] & _HEAD_MASKS.take(
            self._sizes, mode="clip"
        )
        # Where each document's positions end, after the gap that follows it.
        self.ends: Counts = stops.searchsorted(
            np.cumsum([len(terms) + len(GAP) for terms in encoded], dtype=int)
        )
        self._found: dict[str, Counts] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def positions(self, term: str) -> Counts:
        """Where the term stands, ascending."""
        if term in self._found:
            return self._found[term]
        wanted = term.encode()
        found = np.flatnonzero(self.heads == np.uint64(int.from_bytes(wanted[:_HEAD], "little")))
        if len(wanted) >= _HEAD and found.size:
            found = found[self._sizes[found] == len(wanted)]
            rest = self._bytes[self._starts[found, None] + np.arange(_HEAD, len(wanted))]
            found = found[(rest == np.frombuffer(wanted[_HEAD:], np.uint8)).all(axis=1)]
        return self._found.setdefault(term, found)

    def occurrences(self, phrase: Phrase) -> Counts:
        """Where the phrase starts: its terms stand at consecutive positions from there."""
        starts = self.positions(phrase[0])
        for offset, term in enumerate(phrase[1:], 1):
            if starts.size:
                starts = np.intersect1d(starts, self.positions(term) - offset, assume_unique=True)
        return starts

    def frequencies(self, phrase: Phrase) -> Counts:
        """Each document's occurrences of the phrase."""
        return self.per_document(self.occurrences(phrase))

    @cached_property
    def lengths(self) -> Counts:
        return np.diff(self.ends, prepend=0) - self.per_document((self._sizes == 0).nonzero()[0])

    @cached_property
    def content_lengths(self) -> Counts:
        """Lengths without stop words."""
        pairs = zip(self.tokens, self.langs, strict=True)
        stops = [sum(is_stop_term(term, lang) for term in terms.split()) for terms, lang in pairs]
        return self.lengths - np.array(stops, np.intp)

    @cached_property
    def suffix_tree(self) -> "SuffixTree":
        from gistrank.ranking.suffix_tree import SuffixTree, strings_of

        return SuffixTree([strings_of(text) for text in self.texts])

    def per_document(self, positions: Counts) -> Counts:
        """How many of the positions each document has."""
        return np.bincount(self.ends.searchsorted(positions, "right"), minlength=len(self))
