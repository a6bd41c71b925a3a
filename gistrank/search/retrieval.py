"""From the store's matches to one ordering, of which a page is a slice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gistrank.mmr import Scores
from gistrank.ranking.column import PROSE, Column
from gistrank.ranking.diversify import Arrangement, by_relevance, diversified
from gistrank.ranking.explanation import Explanation
from gistrank.ranking.fusion import Fusion
from gistrank.ranking.lexical import LexicalScores, columns_of
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.bm25 import Bm25
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Field, Vectors
from gistrank.search.lookup import Statistics, documents_with
from gistrank.search.request import SearchRequest
from gistrank.stores.protocol import (
    MAX_DEPTH,
    Candidate,
    Filters,
    Generation,
    Pool,
    Ranked,
    TermQuery,
)

# Under the default model, nonsense comes within 0.3 of one in a hundred stories, and 0.43 of one in 20,000.
SMALL_INDEX, CHANCE_A_TENFOLD, CHANCE_MOST = 100, 0.06, 0.2


@dataclass(frozen=True, slots=True)
class Plan:
    """What to ask of the store. With neither `terms` nor `by_meaning`, all that passes the filters."""

    request: SearchRequest
    query: Query
    terms: TermQuery | None = None  # finds the lexical matches
    vector: "Vectors | None" = None
    by_meaning: bool = False  # the vector finds matches; otherwise it only scores them
    scorer: Scorer | None = None  # None: the store's own lexical scores
    statistics: Statistics = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Placed:
    document: Candidate
    score: float
    copies: tuple[str, ...] = ()
    explanation: Explanation | None = None


@dataclass(frozen=True, slots=True)
class Found:
    page: list[Placed]
    total: int
    matches: Sequence[str]  # the ids of the pool
    lexical_total: int


@dataclass(frozen=True, slots=True)
class _Scored:
    documents: list[Candidate]
    vectors: Vectors  # zeros where a document has none
    columns: dict[Field, Column]
    scores: Scores
    lexical: LexicalScores | None
    fusion: Fusion | None


class Retrieval:
    """One search."""

    def __init__(self, generation: Generation, settings: RankingSettings, plan: Plan) -> None:
        self._generation, self._settings, self._plan = generation, settings, plan
        self._request = plan.request

    def by_relevance(self) -> Found:
        """The pool, scored and diversified; then the other matches, in the store's order."""
        request, pool = self._request, self._pool()
        # By id, so that ties fall alike on every store.
        ids = sorted(pool.candidates) if self._plan.scorer or not self._plan.terms else pool.lexical.ids
        scored = self._score([pool.candidates[id] for id in ids if id in pool.candidates], pool.lexical)
        ids = [document.id for document in scored.documents]
        arrangement = self._arrange(scored)
        page = [
            Placed(
                scored.documents[row],
                float(scored.scores[row]),
                tuple(ids[copy] for copy in arrangement.copies.get(row, ())),
                self._explain(scored, row, arrangement.explain(place, ids)) if request.explain else None,
            )
            for place, row in enumerate(arrangement.order[request.start :], request.start)
        ]
        others = self._count_others(pool, scored)
        # OpenSearch counts only the neighbours that it returns, so a full pool may hide more.
        if request.stop >= arrangement.size and (others or (not self._plan.terms and self._is_full(pool))):
            ranked = self._deeper(request.stop + len(ids))
            rest = [id for id in ranked.ids if id not in pool.candidates]
            others = max(others, len(rest))
            wanted = rest[max(request.start - arrangement.size, 0) : request.stop - arrangement.size]
            page += self._place(wanted, ranked, scored.fusion)
        return Found(page, arrangement.size + others, ids, pool.lexical.total)

    def by_date(self) -> Found:
        """The same matches, newest first."""
        plan, request, generation = self._plan, self._request, self._generation
        lexical = ordered = Ranked()
        if plan.terms or not plan.by_meaning:
            lexical = ordered = generation.match(plan.terms, request.filters, request.stop, newest_first=True)
        total, near = lexical.total, frozenset[str]()
        if plan.by_meaning:
            nearest = self._nearest(self._settings.pool if plan.terms else MAX_DEPTH)
            near = frozenset(() if not total and self._near_by_chance(nearest) else nearest.ids)
        if near:
            total += len(near) - (
                generation.match(plan.terms, Filters(ids=near), 0).total if plan.terms else 0
            )
            both = Filters(ids=near.union(lexical.ids))
            ordered = generation.match(None, both, request.stop, newest_first=True)
        page = self._place(ordered.ids[request.start : request.stop], lexical, None)
        return Found(page, total, list(near), lexical.total)

    def _pool(self) -> Pool:
        plan, filters, size = self._plan, self._request.filters, self._settings.pool
        if plan.by_meaning or plan.vector is None:
            pool = self._generation.pool(plan.terms, plan.vector, filters, size, floor=self._floor)
            by_chance = not pool.lexical.total and self._near_by_chance(pool.semantic)
            return Pool(Ranked(), Ranked(), {}) if by_chance else pool
        lexical = self._generation.match(plan.terms, filters, size)
        return Pool(lexical, Ranked(), self._generation.candidates(lexical.ids, plan.vector))

    @property
    def _floor(self) -> float:
        return self._settings.min_similarity

    def _near_by_chance(self, nearest: Ranked) -> bool:
        """The larger the index, the nearer some document is to any nonsense. So where no document has any
        word of the query, its best cosine must be higher."""
        words = sorted({term for phrase in self._plan.query.phrases for term in phrase})
        if not words or not nearest.ids or nearest.scores[0] >= self._floor + CHANCE_MOST:
            return False
        statistics = self._plan.statistics or self._generation.statistics(words, PROSE)
        tenfolds = math.log10(max(SMALL_INDEX, *(of.documents for of in statistics.values())) / SMALL_INDEX)
        known = any(documents_with(word, statistics) for word in words)
        return not known and nearest.scores[0] < self._floor + CHANCE_A_TENFOLD * tenfolds

    def _is_full(self, pool: Pool) -> bool:
        return len(pool.semantic.ids) >= self._settings.pool

    def _nearest(self, limit: int) -> Ranked:
        assert self._plan.vector is not None
        return self._generation.nearest(self._plan.vector, self._request.filters, limit, floor=self._floor)

    def _deeper(self, limit: int) -> Ranked:
        if self._plan.terms:
            return self._generation.match(self._plan.terms, self._request.filters, min(limit, MAX_DEPTH))
        return self._nearest(MAX_DEPTH)  # an approximate search keeps its order only at one depth

    def _count_others(self, pool: Pool, scored: _Scored) -> int:
        """Matches outside the pool. In a hybrid search, meaning alone brings in no more than the pool."""
        terms = self._plan.terms
        if terms is None:
            return max(pool.semantic.total - len(pool.semantic.ids), 0)
        if pool.lexical.total == len(pool.lexical.ids) or not pool.semantic.ids:
            return pool.lexical.total - len(pool.lexical.ids)
        if scored.lexical and isinstance(self._plan.scorer, Bm25):  # it scores every match above 0
            holds = scored.lexical.total
        else:
            holds = np.sum(
                [
                    column.frequencies(phrase)
                    for name, column in scored.columns.items()
                    for phrase in terms.phrases
                    if len(phrase) == 1 or name in PROSE
                ],
                axis=0,
            )
        return max(pool.lexical.total - int(np.count_nonzero(holds)), 0)

    def _score(self, documents: list[Candidate], native: Ranked, fusion: Fusion | None = None) -> _Scored:
        plan, weights = self._plan, self._settings.field_weights
        columns = columns_of(documents, list(weights)) if plan.terms else {}
        blank = np.zeros(self._generation.record.dimension, np.float32)
        vectors = np.array([blank if document.vector is None else document.vector for document in documents])
        lexical = None
        scores: Scores = np.zeros(len(documents))
        if plan.terms and plan.scorer:
            lexical = LexicalScores(plan.scorer, plan.query, columns, plan.statistics, weights)
            scores = lexical.total
        elif plan.terms:
            given = dict(zip(native.ids, native.scores, strict=False))
            scores = np.array([given.get(document.id, 0.0) for document in documents])
        if plan.vector is not None and documents:
            cosines = np.array([document.similarity for document in documents], float)  # None: NaN
            if plan.terms:
                fusion = fusion or Fusion.for_query(self._settings, plan.query.words).fitted(
                    scores, cosines, vectors
                )
                scores = fusion.scores(scores, cosines, vectors)
            else:
                scores = np.nan_to_num(cosines)
        return _Scored(documents, vectors, columns, scores, lexical, fusion)

    def _arrange(self, scored: _Scored) -> Arrangement:
        request, documents = self._request, scored.documents
        diversity = self._settings.search_diversity if request.diversity is None else request.diversity
        if not diversity or not documents:
            return by_relevance(scored.scores, request.stop)
        return diversified(
            scored.scores,
            scored.vectors,
            lambda name: scored.columns.get(name) or columns_of(documents, [name])[name],
            count=request.stop,
            diversity=diversity,
            diversifier=request.diversifier,
            words=self._plan.query.words,
        )

    def _place(self, ids: Sequence[str], native: Ranked, fusion: Fusion | None) -> list[Placed]:
        """Hits whose order is settled already."""
        live = self._generation.candidates(ids, self._plan.vector) if ids else {}
        scored = self._score([live[id] for id in ids if id in live], native, fusion)
        return [
            Placed(
                document,
                float(scored.scores[row]),
                explanation=self._explain(scored, row, Explanation()) if self._request.explain else None,
            )
            for row, document in enumerate(scored.documents)
        ]

    def _explain(self, scored: _Scored, row: int, explanation: Explanation) -> Explanation:
        if scored.lexical:
            terms = scored.lexical.explain(row)
            explanation = replace(explanation, lexical=float(scored.lexical.total[row]), terms=terms)
        if scored.fusion and scored.fusion.feedback_weight:
            explanation = replace(explanation, feedback=float(scored.fusion.feedback(scored.vectors[row])))
        return replace(explanation, similarity=scored.documents[row].similarity)
