"""From the store's matches to one ordering, of which a page is a slice."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from gistrank.ranking import boosts, scoring
from gistrank.ranking.column import ORDERED
from gistrank.ranking.explanation import Explanation
from gistrank.ranking.ordering import ordering, pinned
from gistrank.ranking.settings import RankingSettings
from gistrank.ranking.stages import Ranking, Stage, rank
from gistrank.search.filters import among
from gistrank.search.planning import Plan
from gistrank.stores.protocol import (
    MAX_DEPTH,
    NEWEST_FIRST,
    Candidate,
    Generation,
    Phrase,
    Pool,
    Ranked,
    Sort,
    TermQuery,
)

NEWEST = 20  # matches that join the pool where freshness counts
BEST = 20  # hits that tell which spelling was meant
MOST_COPIES = 1000  # that a page lists from outside the pool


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
    matches: TermQuery | None  # with the filters, it selects all that is counted
    best: Sequence[Candidate]
    cut: bool  # more documents match by meaning than the pool took
    folds: bool = False  # a hit and its copies count once
    pool: Mapping[str, Candidate] = field(default_factory=dict)
    refusal: str = ""
    exact: bool = True  # otherwise `total` is a lower bound


class Retrieval:
    """One search."""

    def __init__(self, generation: Generation, settings: RankingSettings, plan: Plan) -> None:
        self._generation, self._settings, self._plan = generation, settings, plan
        self._request, self._filters = plan.request, plan.request.filters
        self._diversity = (
            settings.search_diversity if plan.request.diversity is None else plan.request.diversity
        )
        self._folds = bool(self._diversity) and plan.request.diversifier != "textbook"
        self._chance = generation.record.chance_similarity

    def by_relevance(self) -> Found:
        """The pool, scored and diversified; then the other matches, in the store's order."""
        request, plan, pool = self._request, self._plan, self._pool()
        # By id, so that ties fall alike on every store.
        ids = (
            sorted(pool.candidates)
            if plan.scorer or not plan.terms
            else [*pool.lexical.ids, *pool.candidates]
        )
        documents = [pool.candidates[id] for id in dict.fromkeys(ids) if id in pool.candidates]
        ranking = rank(plan.query, documents, self._scoring(pool.lexical) + self._ordering())
        page = self._placed(ranking, ranking.order[request.start : request.stop])
        # In a hybrid search, meaning alone brings in no more than the pool.
        store = pool.lexical if plan.terms else pool.semantic
        size, others = len(ranking.order), self._count_others(store, ranking)
        cut = len(pool.semantic.ids) >= self._settings.pool
        # OpenSearch counts only the neighbours that it returns, so a full pool may hide more.
        exact = bool(plan.terms) or not cut or store.total > len(store.ids)
        if request.stop >= size and (others or not exact):
            store = self._deeper(request.stop + len(documents) + store.total - store.distinct)
            rest, exact = self._rest(store, documents), exact or store.total < MAX_DEPTH
            others = len(rest) if len(store.ids) >= store.total else max(others, len(rest))
            page += self._place(rest[max(request.start - size, 0) : request.stop - size], store, documents)
        also = frozenset(pool.candidates.keys() - set(pool.lexical.ids))
        matches = replace(plan.terms or TermQuery((), {}), also=also)
        best = [documents[row] for row in ranking.order[:BEST]]
        page = self._with_all_copies(page, store, pool.candidates) if self._folds else page
        return Found(
            page, size + others, matches, best, cut, self._folds, pool.candidates, pool.refusal, exact
        )

    def sorted(self, sort: Sort) -> Found:
        """The same matches by a date or a key, with nothing folded."""
        plan, request, generation = self._plan, self._request, self._generation
        matches, near, depth = plan.terms, Pool(Ranked(), Ranked(), {}), self._settings.pool
        if plan.by_meaning and plan.vector is not None:
            if plan.terms:
                near = generation.pool(None, plan.vector, self._filters, depth, floor=plan.floor)
            else:
                near, depth = replace(near, semantic=self._deeper(MAX_DEPTH)), MAX_DEPTH
            matches = replace(plan.terms or TermQuery((), {}), also=frozenset(near.semantic.ids))
        ordered = generation.match(matches, self._filters, request.stop, sort=sort)
        page = self._place(ordered.ids[request.start : request.stop], ordered)
        best, cut = [placed.document for placed in page], len(near.semantic.ids) >= depth
        return Found(
            page, ordered.total, matches, best, cut, refusal=near.refusal, exact=bool(plan.terms) or not cut
        )

    def _pool(self) -> Pool:
        plan, generation, filters, size = self._plan, self._generation, self._filters, self._settings.pool
        if plan.by_meaning or plan.vector is None:
            pool, more = generation.pool(plan.terms, plan.vector, filters, size, floor=plan.floor), []
        else:
            pool = Pool(generation.match(plan.terms, filters, size), Ranked(), {})
            more = list(pool.lexical.ids)
        if plan.pins:
            more += generation.match(None, among(filters, plan.pins), len(plan.pins)).ids
        if self._request.fresh and pool.lexical.total > size:
            more += generation.match(plan.terms, filters, NEWEST, sort=NEWEST_FIRST).ids
        if more := [id for id in more if id not in pool.candidates]:
            return replace(pool, candidates={**pool.candidates, **generation.candidates(more, plan.vector)})
        return pool

    def _scoring(self, native: Ranked) -> list[Stage]:
        plan, settings = self._plan, self._settings
        stages: list[Stage] = []
        if plan.terms and plan.scorer:
            stages.append(scoring.Words(plan.scorer, settings.field_weights, plan.statistics))
        elif plan.terms:
            given = dict(zip(native.ids, native.scores, strict=False))
            stages.append(lambda ranking: ranking.add("words", [given.get(id, 0) for id in ranking.ids]))
        if hybrid := plan.vector is not None and bool(plan.terms):
            stages.append(scoring.Blend(settings.semantic_weight, self._chance))
            stages.append(scoring.Feedback(settings.feedback_weight, self._chance))
        elif plan.vector is not None:
            stages.append(scoring.meaning)
        if plan.boosted:
            stages.append(boosts.Boosts(boosts.signals_of(plan.query, plan.statistics, plan.tags), hybrid))
        if days := self._request.fresh:
            stages.append(boosts.Boosts({"fresh": (boosts.FRESH, boosts.fresh(days, time.time()))}, hybrid))
        return stages

    def _ordering(self) -> list[Stage]:
        plan, request = self._plan, self._request
        stages = ordering(
            self._diversity, request.diversifier, request.stop, query=plan.vector, chance=self._chance
        )
        return [*stages, partial(pinned, plan.pins)] if plan.pins else stages

    def _count_others(self, store: Ranked, ranking: Ranking) -> int:
        """The hits among the store's matches that the pool does not stand for."""
        if store.total == len(store.ids) or not ranking.documents:
            return 0
        terms, listed = self._plan.terms, set(store.ids)
        held = np.array([id in listed for id in ranking.ids])

        def holds(phrases: Sequence[Phrase]) -> np.typing.NDArray[np.bool_]:
            found = [
                ranking.columns[name].frequencies(phrase)
                for name in (terms.weights if terms else ())
                if name in ORDERED or any(self._plan.statistics[name].frequencies.values())
                for phrase in phrases
                if len(phrase) == 1 or name in ORDERED
            ]
            return np.asarray(np.any(found, axis=0))

        if terms and not held.all():
            held |= np.all([holds(group) for group in terms.required or [terms.phrases]], axis=0)
        if not self._folds:
            return max(store.total - int(held.sum()), 0)
        texts = {
            _text_of(document) for document, matches in zip(ranking.documents, held, strict=True) if matches
        }
        return max(store.distinct - len(texts), 0)

    def _deeper(self, limit: int) -> Ranked:
        plan = self._plan
        if plan.terms or plan.vector is None:
            return self._generation.match(plan.terms, self._filters, min(limit, MAX_DEPTH))
        # An approximate search keeps its order only at one depth.
        return self._generation.nearest(plan.vector, self._filters, MAX_DEPTH, floor=plan.floor)

    def _rest(self, store: Ranked, pool: Sequence[Candidate]) -> list[str]:
        """The matches past the pool. Of identical texts, the first stands for all."""
        texts = store.texts if self._folds else {}
        firsts = {texts.get(id, (id,)): id for id in reversed(store.ids)}
        shown = {key for document in pool for key in ((document.id,), _text_of(document))}
        return [id for id in store.ids if (key := texts.get(id, (id,))) not in shown and firsts[key] == id]

    def _with_all_copies(
        self, page: list[Placed], store: Ranked, pool: Mapping[str, Candidate]
    ) -> list[Placed]:
        """With the identical texts that lie outside the pool."""
        groups = [[placed.document, *map(pool.__getitem__, placed.copies)] for placed in page]
        in_hand = Counter(_text_of(document) for group in groups for document in group)
        if not (lacking := [text for text, count in in_hand.items() if store.repeated.get(text, 0) > count]):
            return page
        if self._plan.terms:
            store = self._generation.match(
                self._plan.terms, self._filters.having("text", lacking), MOST_COPIES
            )
        elif len(store.ids) < store.total:
            store = self._deeper(MAX_DEPTH)
        completed = []
        for placed, group in zip(page, groups, strict=True):
            texts, ids = set(map(_text_of, group)), {document.id for document in group}
            outside = sorted(id for id, text in store.texts.items() if text in texts and id not in ids)
            completed.append(replace(placed, copies=(*placed.copies, *outside)))
        return completed

    def _place(self, ids: Sequence[str], native: Ranked, pool: Sequence[Candidate] = ()) -> list[Placed]:
        """Hits whose order is settled already, scored on the scale of the `pool`."""
        live = self._generation.candidates(ids, self._plan.vector) if ids else {}
        documents = [*pool, *(live[id] for id in ids if id in live)]
        ranking = rank(self._plan.query, documents, self._scoring(native) if live else (), len(pool))
        return self._placed(ranking, range(len(pool), len(documents)))

    def _placed(self, ranking: Ranking, rows: Sequence[int]) -> list[Placed]:
        return [
            Placed(
                ranking.documents[row],
                float(ranking.scores[row]),
                tuple(ranking.ids[copy] for copy in ranking.copies.get(row, ())),
                ranking.explain(row) if self._request.explain else None,
            )
            for row in rows
        ]


def _text_of(document: Candidate) -> str:
    """Equal for identical texts."""
    return document.prints[0] if document.prints else f"of {document.id}"
