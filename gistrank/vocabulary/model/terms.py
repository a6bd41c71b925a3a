"""Documents as sparse TF-IDF rows of unit length."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array

from gistrank.encoders.protocol import unit
from gistrank.records import Vectors
from gistrank.vocabulary.model.articles import Article

MAX_TERMS = 60_000
ROW_TERMS = 150  # a document's heaviest; the rest are common words, which cost much and say little


@dataclass(frozen=True)
class Terms:
    terms: Sequence[str]
    idf: Vectors

    @classmethod
    def learn(cls, articles: Sequence[Article]) -> "Terms":
        counts: Counter[str] = Counter()
        for article in articles:
            counts.update({*article.title_terms.split(), *article.text_terms.split()})
        shared = sorted((-count, term) for term, count in counts.items() if count > 1)[:MAX_TERMS]
        idf = np.log((len(articles) + 1) / (0.5 - np.array([count for count, _ in shared], np.float32)))
        return cls([term for _, term in shared], idf)

    def rows(self, texts: Iterable[tuple[str, str]]) -> csr_array:
        """Of the terms of titles and texts. A term weighs idf * (1 + ln(count) + 1 if in the title)."""
        idf = np.append(self.idf, np.float32(0))  # the last is for unknown terms
        columns, weights = [], []
        for title, text in texts:
            counts = Counter(title.split())
            in_title = len(counts)
            counts.update(text.split())
            places = np.fromiter(map(self._places.get, counts, repeat(-1)), np.int32, len(counts))
            weight = 1 + np.log(np.fromiter(counts.values(), np.float32, len(counts)))
            weight[:in_title] += 1
            weight *= idf[places]
            kept = np.argsort(-weight, kind="stable")[: min(ROW_TERMS, int(np.count_nonzero(weight)))]
            columns.append(places[kept])
            weights.append(unit(weight[kept]))
        ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return csr_array((np.concatenate(weights), np.concatenate(columns), ends), (len(columns), len(idf)))

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}
