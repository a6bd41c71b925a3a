"""Telling copies from follow-up stories, by word shingles (Broder, 1997).

Cosine cannot: it rates a follow-up closer than a copy under a new headline. It only names the suspects.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from gistrank.records import Vectors

SHINGLE = 3
RESEMBLANCE = 0.8  # shared shingles / all shingles
# A shorter text may be a stock phrase ("No description"), so its title is compared too, and strictly.
SHORT_TEXT, SHORT_RESEMBLANCE = 20, 0.9
SUSPECT_COSINE = 0.7

Terms = Callable[[int], tuple[list[str], list[str]]]  # a hit's row -> its title's and its text's terms


@dataclass(frozen=True, slots=True)
class _Print:
    terms: list[str]
    shingles: frozenset[tuple[str, ...]]
    resemblance: float


def fold_copies(rows: Sequence[int], vectors: Vectors, terms_of: Terms) -> dict[int, list[int]]:
    """Each row that is no copy of an earlier one -> its copies. `vectors` has a unit or zero row a hit."""
    print_of = cache(lambda row: _print(*terms_of(row)))
    folded: dict[int, list[int]] = {}
    for row, suspects in zip(rows, _suspects(vectors[rows]), strict=True):
        earlier = (rows[place] for place in suspects if rows[place] in folded)
        original = next((other for other in earlier if _same(print_of(row), print_of(other))), None)
        if original is None:
            folded[row] = []
        else:
            folded[original].append(row)
    return folded


def _suspects(vectors: Vectors) -> list[list[int]]:
    """For each row, the earlier rows that are near it. Rows with no vector all suspect each other."""
    blank = ~vectors.any(axis=1)
    suspects: list[list[int]] = [[] for _ in vectors]
    for start in range(0, len(vectors), 256):
        stop = start + 256
        near = vectors[start:stop] @ vectors[:stop].T >= SUSPECT_COSINE
        near |= blank[start:stop, None] & blank[:stop]
        later, earlier = np.tril(near, start - 1).nonzero()
        for row, other in zip(later.tolist(), earlier.tolist(), strict=True):
            suspects[start + row].append(other)
    return suspects


def _print(title: list[str], text: list[str]) -> _Print:
    terms, resemblance = (text, RESEMBLANCE) if len(text) >= SHORT_TEXT else (title + text, SHORT_RESEMBLANCE)
    size = min(SHINGLE, len(terms))
    return _Print(terms, frozenset(zip(*(terms[start:] for start in range(size)), strict=False)), resemblance)


def _same(one: _Print, other: _Print) -> bool:
    needed = max(one.resemblance, other.resemblance)
    fewer, more = sorted((len(one.shingles), len(other.shingles)))
    if not fewer or fewer < needed * more:
        return False
    shared = len(one.shingles & other.shingles)
    return shared >= needed * (fewer + more - shared) and not _figures_differ(one.terms, other.terms)


def _figures_differ(one: list[str], other: list[str]) -> bool:
    """A daily report or a correction keeps the words and changes the numbers."""
    return all(any(term[0].isdigit() for term in set(a) - set(b)) for a, b in ((one, other), (other, one)))
