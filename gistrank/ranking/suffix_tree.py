"""The annotated suffix tree (Mirkin and Chernyak; Dubov's EAST, 2014), for many texts at once.

Let f(w) count the occurrences of w in a text's strings, and f("") be their total length. For a suffix s
of the query whose longest prefix that occurs has k characters:

    raw(s) = sum for j = 1..k of f(s[:j]) / f(s[:j-1])

The plain score is the mean of raw(s) over the suffixes, and the normalised score the mean of raw(s) / k.

Building only lays the texts out as one array, in linear time. A node is made when a query first reaches
it, from its parent's occurrences, and carries the annotation of every text in which it occurs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"\w{3,}")
_NOT_WORD = re.compile(r"\W+")
_WORDS_IN_A_STRING = 3
# Nodes this shallow are kept for later queries. Each level of them holds at most one index a character.
_KEPT_DEPTH = 3


def strings_of(text: str) -> list[str]:
    """Upper-cased words in groups of three, without short words and numbers."""
    words = [word for word in _WORD.findall(text.upper()) if not word.isdigit()]
    step = _WORDS_IN_A_STRING
    return ["".join(words[start : start + step]) for start in range(0, len(words), step)]


@dataclass(frozen=True, slots=True)
class _Node:
    ends: NDArray[np.intp]  # the position after each occurrence, ascending
    texts: NDArray[np.intp]  # those in which it occurs, ascending; the arrays below follow this one
    counts: NDArray[np.intp]
    raw: NDArray[np.float64]  # of the path from the root
    step: NDArray[np.float64]  # what this node adds to raw
    normalised_step: NDArray[np.float64]  # what it adds to raw / depth


class SuffixTree:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        """Each text is given as its strings."""
        joined = ["\0".join(strings) + "\0" for strings in texts]
        codes = np.frombuffer("".join(joined).encode("utf-32-le", "surrogatepass"), np.uint32)
        self._characters = codes.astype(np.min_scalar_type(codes.max(initial=0)))
        sizes = np.array([len(text) for text in joined], np.intp)
        self._owners = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
        totals = sizes - np.array([max(len(strings), 1) for strings in texts], np.intp)
        zeros = np.zeros(len(texts))
        self._root = _Node(np.empty(0, np.intp), np.arange(len(texts)), totals, zeros, zeros, zeros)
        self._kept: dict[str, _Node | None] = {}

    def score(self, query: str, *, normalised: bool = True) -> NDArray[np.float64]:
        """Each text's score. Letter case, spaces and punctuation in the query are ignored."""
        query = _NOT_WORD.sub("", query.upper())
        scores = np.zeros(len(self._root.texts))
        for start in range(len(query)):
            for node in self._path(query[start:]):
                scores[node.texts] += node.normalised_step if normalised else node.step
        return scores / max(len(query), 1)

    def _path(self, suffix: str) -> Iterator[_Node]:
        parent = self._root
        for depth, character in enumerate(suffix, 1):
            if depth > _KEPT_DEPTH:
                node = self._child(parent, character, depth)
            elif (prefix := suffix[:depth]) in self._kept:
                node = self._kept[prefix]
            else:
                node = self._kept[prefix] = self._child(parent, character, depth)
            if node is None:
                return
            yield node
            parent = node

    def _child(self, parent: _Node, character: str, depth: int) -> _Node | None:
        if parent is self._root:
            places = (self._characters == ord(character)).nonzero()[0]
        else:
            places = parent.ends[self._characters[parent.ends] == ord(character)]
        if not places.size:
            return None
        counts = np.bincount(self._owners[places])
        texts = counts.nonzero()[0]
        counts = counts[texts]
        rows = parent.texts.searchsorted(texts)
        step, before = counts / parent.counts[rows], parent.raw[rows]
        raw = before + step
        return _Node(places + 1, texts, counts, raw, step, raw / depth - before / max(depth - 1, 1))
