"""The tag model: the portal's house tags and discovered tags, and which of them a document gets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gistrank.records import Vectors
from gistrank.vocabulary.keywords import Name, Tagging
from gistrank.vocabulary.model.articles import Article
from gistrank.vocabulary.model.mentions import Finder
from gistrank.vocabulary.model.subjects import Evidence, Subjects, probability

if TYPE_CHECKING:
    from gistrank.vocabulary.model.house import House

MAX_LEARNED = 8
MAX_DISCOVERED = 6
BY_NAME = 0.1  # the confidence that a house tag with no examples needs
COVERING = 15  # of so many house tags one fits most documents, so the likeliest needs half the confidence
FITNESS = 0.8  # its weight beside how much the document is about the tag
NEAR, KEYPHRASE = 0.15, 0.1  # the cosine to its name that shows a subject, and what a keyphrase adds to it
SHORT_LIST = 4
UNTESTED = 0.8  # the highest confidence of a tag that no editor's example has tested
LEAST_SCORE = -2.6


class Suggested(NamedTuple):
    """Each the likeliest first."""

    learned: list[Tagging]
    discovered: list[Tagging]
    retired: list[Name]


@dataclass(frozen=True)
class TagModel:
    subjects: Subjects  # first the house tags that have examples, then the other house tags, then the rest
    house: "House | None"
    fitness: Vectors  # of the discovered tags
    retired: Sequence[Name]  # earlier models' tags, whose addresses must go on leading to documents

    @cached_property
    def house_tags(self) -> Sequence[Name]:
        return self.subjects.names[: len(self.subjects.names) - len(self.fitness)]

    def suggest(self, articles: Sequence[Article], wanted: Sequence[bool]) -> list[Suggested]:
        """House tags are judged only for the articles that they are `wanted` for."""
        evidence = self.subjects.evidence(articles)
        rows = np.flatnonzero(wanted).tolist()
        chosen = Evidence._make(values[rows] for values in evidence)
        learned = dict(zip(rows, self._learned([articles[row] for row in rows], chosen), strict=True))
        return [
            Suggested(
                learned.get(row, []),
                self._discovered(article, Evidence(*(values[row] for values in evidence))),
                self._retired(article),
            )
            for row, article in enumerate(articles)
        ]

    def _learned(self, articles: Sequence[Article], evidence: Evidence) -> Iterator[list[Tagging]]:
        names = self.house_tags
        confidences = UNTESTED * probability(evidence.about[:, : len(names)])
        least = np.full(len(names), UNTESTED * BY_NAME)
        if self.house and articles:
            taught = self.house.confidences(articles, self.subjects, evidence)
            confidences[:, : taught.shape[1]], least[: taught.shape[1]] = taught, self.house.threshold
        for row in confidences:
            bar = np.where((row == row.max(initial=0)) & (len(names) >= COVERING), least / 2, least)
            best = sorted(
                np.flatnonzero(row >= bar).tolist(),
                key=lambda at: -row[at],
            )[:MAX_LEARNED]
            yield [Tagging(names[at], float(row[at]), "learned") for at in best]

    def _discovered(self, article: Article, evidence: Evidence) -> list[Tagging]:
        first = len(self.house_tags)
        names = self.subjects.names[first:]
        counts, title, about = evidence.counts[first:], evidence.title[first:], evidence.about[first:]
        scores = about + FITNESS * self.fitness
        confidences = UNTESTED * probability(about) * probability(self.fitness)
        keyphrases = {name.key for name in article.keyphrases}
        passing = np.flatnonzero((counts > 0) & (scores >= LEAST_SCORE)).tolist()
        salient = [at for at in passing if counts[at] > 1 or title[at] or names[at].key in keyphrases]
        salient.sort(key=lambda at: -scores[at])
        # A reference page repeats many words that it is not about, so those only make up a short list.
        near = {at: evidence.near[first + at] + KEYPHRASE * (names[at].key in keyphrases) for at in salient}
        sure = [at for at in salient if title[at] or near[at] >= NEAR][:MAX_DISCOVERED]
        best = sure + [at for at in salient if at not in sure][: max(SHORT_LIST - len(sure), 0)]
        # A document that has only the acronym keeps it: the expansion may come from one that is not public.
        worded = (
            names[at] if names[at].key in evidence.found else self._acronym(at, evidence) for at in best
        )
        return [
            Tagging(name, float(confidences[at]), "discovered") for at, name in zip(best, worded, strict=True)
        ]

    def _acronym(self, at: int, evidence: Evidence) -> Name:
        place = len(self.house_tags) + at
        return next(n for n, of in self.subjects.aliases.items() if of == place and n.key in evidence.found)

    def _retired(self, article: Article) -> list[Name]:
        if not self.retired:
            return []
        words = article.words
        found = self._finder.find(words).items()
        return [
            self._names[key] for key, spans in found if len(spans) > 1 or spans[0][0] < words.title_length
        ]

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.retired)

    @cached_property
    def _names(self) -> dict[str, Name]:
        return {name.key: name for name in self.retired}
