"""Telling copies from follow-up stories, by word shingles (Broder, 1997).

Cosine cannot: it rates a follow-up closer than a copy under a new headline. It only names the suspects.
"""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from gistrank.records import Vectors

SHINGLE = 3
RESEMBLANCE = 0.8  # shared / all, of words and of shingles; a byline or a mended word stays above it
# A shorter text may be a stock phrase ("No description"), so its title is compared too, and strictly.
SHORT_TEXT, SHORT_RESEMBLANCE = 20, 0.9
SUSPECT_COSINE, SUSPECT_LENGTH = 0.7, 0.75  # what two hits must reach before their words are compared


@dataclass(frozen=True, slots=True)
class Wording:
    lengths: Sequence[int]  # of each hit's text
    terms: Callable[[int], tuple[list[str], list[str]]]  # a hit's row -> its title's and its text's terms


class _Print:
    def __init__(self, title: list[str], text: list[str]) -> None:
        short = len(text) < SHORT_TEXT
        self.terms, self.resemblance = (title + text, SHORT_RESEMBLANCE) if short else (text, RESEMBLANCE)
        self.words = set(self.terms)

    @cached_property
    def shingles(self) -> set[tuple[str, ...]]:
        starts = range(min(SHINGLE, len(self.terms)))
        return set(zip(*(self.terms[start:] for start in starts), strict=False))

    def is_copy_of(self, other: "_Print") -> bool:
        needed = max(self.resemblance, other.resemblance)
        if not _resemble(self.words, other.words, needed):
            return False
        # A daily report or a correction keeps the words, and changes the figures.
        if _has_figure(self.words - other.words) and _has_figure(other.words - self.words):
            return False
        return _resemble(self.shingles, other.shingles, needed)


def fold_copies(rows: list[int], vectors: Vectors, wording: Wording) -> dict[int, list[int]]:
    """Each of the rows that is no copy of an earlier one -> its copies. `vectors` has a unit row a hit."""
    own, lengths = vectors[rows], np.asarray(wording.lengths)[rows]
    later, earlier = np.divmod(np.flatnonzero(own @ own.T >= SUSPECT_COSINE), len(rows))
    shorter, longer = (
        np.minimum(lengths[later], lengths[earlier]),
        np.maximum(lengths[later], lengths[earlier]),
    )
    suspects = (earlier < later) & (shorter >= SUSPECT_LENGTH * longer)
    print_of = cache(lambda place: _Print(*wording.terms(rows[place])))
    originals: dict[int, int] = {}
    for place, other in zip(later[suspects].tolist(), earlier[suspects].tolist(), strict=True):
        if place not in originals and other not in originals and print_of(place).is_copy_of(print_of(other)):
            originals[place] = other
    folded: dict[int, list[int]] = {row: [] for place, row in enumerate(rows) if place not in originals}
    for place, other in originals.items():
        folded[rows[other]].append(rows[place])
    return folded


def _resemble(one: Set[object], other: Set[object], needed: float) -> bool:
    shared = len(one & other)
    return shared > 0 and shared >= needed * (len(one) + len(other) - shared)


def _has_figure(words: set[str]) -> bool:
    return any(word[0].isdigit() for word in words)
