"""A document as the tag model sees it, and the bounded part of an index that it learns from."""

import heapq
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from gistrank.records import Enrichment, Vectors
from gistrank.vocabulary.keywords import Name, keyphrase_label
from gistrank.vocabulary.model.mentions import Words

T = TypeVar("T")

MIN_DOCUMENTS = 30  # a smaller portal shows no habits
MAX_CHARACTERS = 60_000  # of one text; a longer one has shown its subjects by then
MAX_EXAMPLES = 10_000  # their kernel takes 400 MB
MAX_SAMPLE = 20_000
MAX_BYTES = 300_000_000  # of the examples, and of the sample
BATCH = 256


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    lang: str
    title_terms: str
    text_terms: str
    vector: Vectors  # zeros where the encoder could read nothing
    passages: Vectors
    keyphrases: Mapping[Name, float]  # with their relevance
    tags: Sequence[Name] = ()  # its own
    settled: Mapping[Name, bool] = field(default_factory=dict)  # assigned, or dismissed

    @classmethod
    def of(cls, enrichment: Enrichment, tags: Iterable[str], settled: Mapping[Name, bool]) -> "Article":
        lang = enrichment.lang
        blank = np.zeros(enrichment.passages.shape[1], np.float32)
        keyphrases = ((Name.of(keyphrase_label(one), lang), one.relevance) for one in enrichment.keyphrases)
        return cls(
            enrichment.title[:MAX_CHARACTERS],
            enrichment.text[:MAX_CHARACTERS],
            lang,
            enrichment.tokens["title"][:MAX_CHARACTERS],
            enrichment.tokens["text"][:MAX_CHARACTERS],
            blank if enrichment.vector is None else enrichment.vector,
            enrichment.passages if len(enrichment.passages) else blank[None],
            {name: relevance for name, relevance in keyphrases if name.key},
            [name for label in tags if (name := Name.of(label, lang)).key],
            settled,
        )

    @cached_property
    def words(self) -> Words:
        return Words.of(self.title, self.text, self.lang)

    @property
    def size(self) -> int:
        """About so many bytes, with its words."""
        return 6 * len(self.text) + self.passages.nbytes + 5000

    @property
    def given(self) -> dict[str, Name]:
        """What editors say that it is about, by key."""
        names = {name.key: name for name in self.tags}
        for name, assigned in self.settled.items():
            if assigned:
                names.setdefault(name.key, name)
            else:
                names.pop(name.key, None)
        return names


class Kept:
    """Of the articles offered, those of the highest rank that fit a number and `MAX_BYTES`."""

    def __init__(self, most: int) -> None:
        self._most, self._bytes = most, 0
        self._heap: list[tuple[float, int, str, Article]] = []

    def offer(self, id: str, article: Article, rank: float = 0) -> None:
        """Ties go by a hash of the id, so the order of arrival does not matter."""
        heapq.heappush(self._heap, (rank, zlib.crc32(id.encode()), id, article))
        self._bytes += article.size
        while len(self._heap) > self._most or self._bytes > MAX_BYTES:
            self._bytes -= heapq.heappop(self._heap)[-1].size

    def articles(self) -> list[Article]:
        """The lowest rank first."""
        return [item[-1] for item in sorted(self._heap, key=lambda item: item[:-1])]


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
