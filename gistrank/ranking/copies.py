"""Telling copies from follow-up stories, by word shingles (Broder, 1997).

The model's cosine cannot: it rates a follow-up closer than a copy under a new headline.
"""

from collections import Counter
from functools import cache, cached_property

import numpy as np

from gistrank.ranking.column import Column
from gistrank.ranking.coverage import unit_rows
from gistrank.records import Vectors

SHINGLE = 3
RESEMBLANCE = 0.8  # shared shingles / all shingles; a byline or a mended word stays above it
# A shorter text may be a stock phrase ("No description"), so its title is compared too, and strictly.
SHORT_TEXT, SHORT_RESEMBLANCE = 20, 0.9
# Only hits whose sketches are this alike are compared. Copies' sketches reach 0.89, give or take 0.02.
SUSPECT_COSINE = 0.75
MOST_SUSPECTS = 4  # the likeliest originals of one hit, so that reports on one template cost little
_SKETCH_BITS = 7
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)  # any large odd numbers


class _Print:
    def __init__(self, tokens: str, resemblance: float) -> None:
        self.terms, self.resemblance = tokens.split(), resemblance
        starts = range(min(SHINGLE, len(self.terms)))
        self.shingles = set(zip(*(self.terms[start:] for start in starts), strict=False))

    def is_copy_of(self, other: "_Print") -> bool:
        shared = len(self.shingles & other.shingles)
        if shared < max(self.resemblance, other.resemblance) * (
            len(self.shingles) + len(other.shingles) - shared
        ):
            return False
        # A daily report or a correction keeps the words, and changes the figures.
        return self.figures <= other.figures or other.figures <= self.figures

    @cached_property
    def figures(self) -> Counter[str]:
        return Counter([term for term in self.terms if term[0].isdigit()])


def fold_copies(rows: list[int], titles: Column, texts: Column) -> dict[int, list[int]]:
    """Each of the rows that is no copy of an earlier one -> its copies."""
    short = texts.lengths < SHORT_TEXT

    def compared(place: int) -> str:
        row = rows[place]
        return f"{titles.tokens[row]} {texts.tokens[row]}" if short[row] else texts.tokens[row]

    print_of = cache(lambda at: _Print(compared(at), SHORT_RESEMBLANCE if short[rows[at]] else RESEMBLANCE))
    sketches = _sketches(texts)
    if short.any():
        sketches[short] += _sketches(titles)[short]
    sketches = unit_rows(sketches[rows])
    alike = np.tril(sketches @ sketches.T, -1)
    folded: dict[int, list[int]] = {row: [] for row in rows}
    for place in np.flatnonzero(alike.max(axis=1) >= SUSPECT_COSINE).tolist():
        for other in np.argsort(-alike[place, :place], kind="stable")[:MOST_SUSPECTS].tolist():
            if alike[place, other] < SUSPECT_COSINE:
                break
            if compared(place) == compared(other) or print_of(place).is_copy_of(print_of(other)):
                folded[rows[other]].append(rows[place])
                del folded[rows[place]]
                alike[:, place] = 0  # a copy is no one's original
                break
    return folded


def _sketches(column: Column) -> Vectors:
    """Each hit's pairs of words, hashed into a short vector with signs (Weinberger and others, 2009)."""
    heads = column.heads * _MIXERS[0]
    codes = ((heads ^ (heads >> 32)) + np.roll(column.heads, -1)) * _MIXERS[1]
    # A hit's own two runs of counters, to add and to subtract. The gaps between hits count for nothing.
    owners = np.repeat(np.arange(len(column)) << (_SKETCH_BITS + 1), np.diff(column.ends, prepend=0))
    cells = owners + (codes >> (63 - _SKETCH_BITS)).astype(np.intp)
    counts = np.bincount(cells[heads != 0], minlength=len(column) << (_SKETCH_BITS + 1))
    signed = counts.astype(np.float32).reshape(len(column), 2, -1)
    return signed[:, 0] - signed[:, 1]
