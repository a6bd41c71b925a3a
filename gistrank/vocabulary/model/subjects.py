"""How much a document is about a named subject, with no example to go by.

about = BIAS + DENSITY * ln(1 + mentions in 500 words) + TITLE * (named in the title) + direction . vector

It is a logit. The vector is the document's, less the portal's mean. A subject's direction joins its name's
vector with the mean of the documents that name it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gistrank.encoders.protocol import unit
from gistrank.records import Vectors
from gistrank.vocabulary.keywords import Name
from gistrank.vocabulary.model.articles import Article, batches
from gistrank.vocabulary.model.mentions import Finder

# A logistic regression of editors' tags, on the oldest 75% of 18F and of Digital.gov.
BIAS, DENSITY, TITLE, NAME, NAMERS = -4.4, 1.7, 0.6, 3.0, 4.0
NEAR, NEARNESS = 0.2, 6.0  # beyond this cosine to a name, a document counts a little as naming it
DOUBT = 1.0  # a passing mention or two set no direction
EXAMPLE = 4.0  # an editor's word weighs as much as a title and a text full of mentions


class Evidence(NamedTuple):
    """One row a document and one column a subject."""

    counts: Vectors
    density: Vectors
    title: Vectors
    near: Vectors  # the cosine to the name
    about: Vectors
    found: NDArray[np.object_]  # for each document, the keys of the names and aliases that it holds


@dataclass(frozen=True)
class Subjects:
    names: Sequence[Name]
    aliases: Mapping[Name, int]  # other names, each with the place of its subject
    centre: Vectors
    meanings: Vectors  # the names' vectors, less the centre
    namers: Vectors  # the mean of the documents that name each

    @classmethod
    def learn(
        cls,
        names: Sequence[Name],
        aliases: Mapping[Name, int],
        name_vectors: Vectors,
        centre: Vectors,
        sample: Sequence[Article],
        turned: range,
    ) -> "Subjects":
        """Editors' tags turn only the subjects in `turned`. For the others they are what is forecast."""
        named = cls(names, aliases, centre, unit(name_vectors - centre), np.zeros_like(name_vectors))
        sums = np.zeros_like(name_vectors)
        places = {names[place].key: place for place in turned}
        for batch in batches([article for article in sample if article.vector.any()]):
            found = named.evidence(batch)
            weights = found.density + found.title + NEARNESS * np.maximum(found.near - NEAR, 0)
            for row, article in enumerate(batch):
                for name, assigned in (dict.fromkeys(article.tags, True) | dict(article.settled)).items():
                    if name.key in places:
                        weights[row, places[name.key]] = EXAMPLE if assigned else -EXAMPLE
            sums += weights.T @ named.centred(batch)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True) + DOUBT
        return replace(named, namers=sums)

    def centred(self, articles: Sequence[Article]) -> Vectors:
        return centred(articles, self.centre)

    def evidence(self, articles: Sequence[Article]) -> Evidence:
        counts, density, title = np.zeros((3, len(articles), len(self.names)), np.float32)
        keys = np.empty(len(articles), object)
        for row, article in enumerate(articles):
            words = article.words
            found = keys[row] = self._finder.find(words)
            reach = 0  # a name inside a longer one does not count: "design" in "Web Design System"
            for start, back, key in sorted((s, -e, key) for key, spans in found.items() for s, e in spans):
                if -back > reach:
                    reach = -back
                    counts[row, self._places[key]] += 1
                    if start < words.title_length:
                        title[row, self._places[key]] = 1
            density[row] = 500 / (len(words.keys) + 200)
        density = np.log1p(density * counts)
        vectors = self.centred(articles)
        near = vectors @ self.meanings.T
        about = BIAS + DENSITY * density + TITLE * title + NAME * near + NAMERS * vectors @ self.namers.T
        return Evidence(counts, density, title, near, about, keys)

    @cached_property
    def _places(self) -> dict[str, int]:
        others = {name.key: place for name, place in self.aliases.items()}
        return others | {name.key: place for place, name in enumerate(self.names)}

    @cached_property
    def _finder(self) -> Finder:
        return Finder([*self.names, *self.aliases])


def centred(articles: Sequence[Article], centre: Vectors) -> Vectors:
    """What sets each document apart from the portal. One that has no vector stays at zero."""
    vectors = np.array([article.vector for article in articles])
    return unit(vectors - centre * vectors.any(axis=1, keepdims=True))


def probability(logits: Vectors) -> Vectors:
    return np.asarray(0.5 + np.tanh(logits / 2) / 2, np.float32)
