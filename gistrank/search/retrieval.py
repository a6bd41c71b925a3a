"""From the store's matches to one ordering, of which a page is a slice."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gistrank.ranking import scoring
from gistrank.ranking.column import PROSE
from gistrank.ranking.explanation import Explanation
from gistrank.ranking.lexical import Statistics
from gistrank.ranking.ordering import ordering
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.settings import RankingSettings
from gistrank.ranking.stages import Ranking, Stage, rank
from gistrank.records import Vectors
from gistrank.search.lookup import documents_with
from gistrank.search.request import SearchRequest
from gistrank.stores.protocol import MAX_DEPTH, Candidate, Filters, Generation, Pool, Ranked, TermQuery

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
        documents = [pool.candidates[id] for id in ids if id in pool.candidates]
        diversity = self._settings.search_diversity if request.diversity is None else request.diversity
        stages = self._scoring(pool.lexical) + ordering(diversity, request.diversifier, request.stop)
        ranked = rank(self._plan.query, documents, stages)
        page = self._placed(ranked, ranked.order[request.start : request.stop])
        ids, size, others = (
            [document.id for document in documents],
            len(ranked.order),
            self._others(pool, ranked),
        )
        # OpenSearch counts only the neighbours that it returns, so a full pool may hide more.
        if request.stop >= size and (others or (not self._plan.terms and self._is_full(pool))):
            deeper = self._deeper(request.stop + len(ids))
            rest = [id for id in deeper.ids if id not in pool.candidates]
            others = max(others, len(rest))
            wanted = rest[max(request.start - size, 0) : request.stop - size]
            page += self._place(wanted, deeper, documents)
        return Found(page, size + others, ids, pool.lexical.total)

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
        page = self._place(ordered.ids[request.start : request.stop], lexical)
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

    def _others(self, pool: Pool, ranked: Ranking) -> int:
        """Matches outside the pool. In a hybrid search, meaning alone brings in no more than the pool."""
        terms = self._plan.terms
        if terms is None:
            return max(pool.semantic.total - len(pool.semantic.ids), 0)
        if pool.lexical.total == len(pool.lexical.ids) or not pool.semantic.ids:
            return pool.lexical.total - len(pool.lexical.ids)
        held = sum(
            ranked.columns[name].frequencies(phrase)
            for name in terms.weights
            for phrase in terms.phrases
            if len(phrase) == 1 or name in PROSE
        )
        return max(pool.lexical.total - int(np.count_nonzero(held)), 0)

    def _scoring(self, native: Ranked) -> list[Stage]:
        plan, settings = self._plan, self._settings
        stages: list[Stage] = []
        if plan.terms and plan.scorer:
            stages.append(scoring.Words(plan.scorer, settings.field_weights, plan.statistics))
        elif plan.terms:
            given = dict(zip(native.ids, native.scores, strict=False))
            stages.append(lambda ranking: ranking.add("words", [given.get(id, 0) for id in ranking.ids]))
        if plan.vector is not None and plan.terms:
            stages += [scoring.Blend(settings.semantic_weight), scoring.Feedback(settings.feedback_weight)]
        elif plan.vector is not None:
            stages.append(scoring.meaning)
        return stages

    def _place(self, ids: Sequence[str], native: Ranked, pool: Sequence[Candidate] = ()) -> list[Placed]:
        """Hits whose order is settled already, scored on the scale of the `pool`."""
        live = self._generation.candidates(ids, self._plan.vector) if ids else {}
        documents = [*pool, *(live[id] for id in ids if id in live)]
        ranked = rank(self._plan.query, documents, self._scoring(native), len(pool))
        return self._placed(ranked, range(len(pool), len(documents)))

    def _placed(self, ranked: Ranking, rows: Sequence[int]) -> list[Placed]:
        return [
            Placed(
                ranked.documents[row],
                float(ranked.scores[row]),
                tuple(ranked.ids[copy] for copy in ranked.copies.get(row, ())),
                ranked.explain(row) if self._request.explain else None,
            )
            for row in rows
        ]
