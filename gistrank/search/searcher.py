"""Searching one generation of an index."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gistrank.errors import InputError, LimitError, NotFoundError, StoreError
from gistrank.ranking.query import Query, widen
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.scorers.registry import load_scorer
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Vectors
from gistrank.search.filters import Conditions, store_filters
from gistrank.search.lookup import documents_with, look_up, whole_index_statistics
from gistrank.search.parsing import check_length, parse
from gistrank.search.request import NATIVE, SearchRequest
from gistrank.search.results import Hit, Page
from gistrank.search.retrieval import Found, Placed, Plan, Retrieval
from gistrank.search.snippets import Snippets
from gistrank.search.spelling import did_you_mean, near_spellings
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Filters, Generation, Phrase, TermQuery
from gistrank.text.analysis import is_stop_term

if TYPE_CHECKING:
    from gistrank.encoders.protocol import Encoder
    from gistrank.vocabulary.view import Tag, Vocabulary

MOST_RELATED_TERMS = 16
# Words. A longer query has enough others to go by: on SciFact, widening it only added wrong expansions.
SHORT_QUERY = 4

NO_PLUGIN = "this cluster has no k-NN plugin (opensearch-knn)"
UNREADABLE = "the index's model cannot read this query (a multilingual --model can)"


class Searcher:
    """Long-lived, and safe to share between threads. `encoder` is called only where a vector is needed."""

    def __init__(
        self,
        generation: Generation,
        encoder: Callable[[], "Encoder"],
        vocabulary: "Vocabulary",
        settings: RankingSettings,
    ) -> None:
        self.generation = generation
        self.settings = settings
        self._encoder, self._vocabulary = encoder, vocabulary
        self._scorers: dict[str, Scorer] = {}
        self._languages: tuple[Hashable, dict[str, int]] | None = None

    def request(
        self,
        query: str,
        *,
        tags: Iterable[str] = (),
        filters: Conditions = (),
        since: object = None,
        until: object = None,
        **options: Any,
    ) -> SearchRequest:
        narrowed = store_filters(self._vocabulary, tags or (), filters or (), since, until)
        return SearchRequest(query, filters=narrowed, **options)

    def search(self, request: SearchRequest) -> Page:
        self._check(request)
        scorer = self._scorer(request)
        if not request.query.strip():
            if request.filters == NO_FILTERS and request.sort != "date":
                return Page()
            return self._run(Plan(replace(request, sort="date"), Query("", ())))
        languages = self.languages()
        query = parse(request.query, languages)
        if not query.phrases:
            return Page()
        plan, notes = self._plan(request, query, scorer, languages)
        if not plan.terms and not plan.by_meaning:
            return Page(notes=notes)
        return replace(self._run(plan), notes=notes)

    def related(self, id: str, top: int = 10) -> Page:
        """Documents like this one, by its keyphrases and its vector; never the document or its copies."""
        self._check(request := SearchRequest("", top=top))
        document = self.generation.candidates([id]).get(id)
        if document is None:
            raise NotFoundError(f"no document has the id {id!r:.80}")
        tagged = document.tokens.get("keyphrases", "").split()
        words = dict.fromkeys(word for word in tagged if not is_stop_term(word, document.lang))
        query = Query("", tuple((word,) for word in words)[:MOST_RELATED_TERMS], words=MOST_RELATED_TERMS)
        terms = TermQuery(query.phrases, self.settings.field_weights) if words else None
        by_meaning = document.vector is not None and self.generation.has_vector_search
        if not terms and not by_meaning:
            return Page()
        # Any diversity above 0 folds the copies.
        request = replace(request, top=top + 1, diversity=self.settings.search_diversity or 1e-9)
        statistics = whole_index_statistics(self.generation, query, list(self.settings.field_weights))
        page = self._run(
            Plan(request, query, terms, document.vector, by_meaning, self._scorer(request), statistics)
        )
        others = [hit for hit in page.hits if id != hit.id and id not in hit.copies][:top]
        hits = tuple(replace(hit, rank=rank) for rank, hit in enumerate(others, 1))
        return Page(hits, len(hits))

    def languages(self) -> Mapping[str, int]:
        """Those that the index holds, each with its count of documents."""
        revision, known = self.generation.revision(), self._languages
        if known is None or known[0] != revision:
            known = self._languages = (revision, self.generation.facet("lang") or {"en": 1})
        return known[1]

    def _check(self, request: SearchRequest) -> None:
        if request.top > self.settings.max_top:
            raise LimitError(f"top is over {self.settings.max_top:,} (GISTRANK_MAX_TOP); ask page by page")
        check_length(request.query, self.settings.max_query_terms)

    def _scorer(self, request: SearchRequest) -> Scorer | None:
        if request.scorer == NATIVE:
            if request.mode != "lexical":
                raise InputError("the store's native scores are lexical: give mode lexical with them")
            return None
        if not isinstance(request.scorer, str) or request.scorer not in self._scorers:
            self._scorers[request.scorer] = load_scorer(request.scorer, self.settings)
        return self._scorers[request.scorer]

    def _plan(
        self, request: SearchRequest, query: Query, scorer: Scorer | None, languages: Mapping[str, int]
    ) -> tuple[Plan, tuple[str, ...]]:
        if request.mode == "semantic":
            if not self.generation.has_vector_search:
                raise StoreError(
                    f"{NO_PLUGIN}, which semantic search needs; search in hybrid or lexical mode"
                )
            vector = self._embed(request.query)
            notes = (f"Nothing was searched: {UNREADABLE}.",) if vector is None else ()
            return Plan(request, query, None, vector, vector is not None), notes
        names = self._vocabulary.widen(request.query) if query.words <= SHORT_QUERY else []
        query, statistics = look_up(
            self.generation, query, names, languages, list(self.settings.field_weights)
        )
        sought = query
        if getattr(scorer, "forgives_spelling", False):
            sought = widen(query, near_spellings(self.generation, query))
        terms = TermQuery(sought.phrases, self.settings.field_weights, query.required)
        vector = self._embed(request.query) if request.mode == "hybrid" else None
        notes = ()
        if request.mode == "hybrid" and vector is None:
            notes = (f"Only words were matched: {UNREADABLE}.",)
        elif vector is not None and not self.generation.has_vector_search:
            notes = (f"Only lexical matches were found, then scored again by meaning: {NO_PLUGIN}.",)
        by_meaning = vector is not None and not notes and not query.required
        return Plan(request, query, terms, vector, by_meaning, scorer, statistics), notes

    def _embed(self, text: str) -> "Vectors | None":
        from gistrank.encoders.embedding import embed_queries

        vector: Vectors = embed_queries(self._encoder(), [text])[0]
        return vector if vector.any() else None

    def _run(self, plan: Plan) -> Page:
        request = plan.request
        retrieval = Retrieval(self.generation, self.settings, plan)
        found = retrieval.by_date() if request.sort == "date" else retrieval.by_relevance()
        snippets = Snippets(_worth(plan)) if request.snippets else None
        grouping = self._vocabulary.grouping()
        hits = (
            _hit(rank, placed, self._vocabulary.labels(placed.document.tags, grouping), snippets)
            for rank, placed in enumerate(found.page, request.start + 1)
        )
        return Page(
            hits=tuple(hits),
            total=found.total,
            suggestion=self._suggestion(plan, found),
            facets=self._facets(plan, found),
            more=0 < request.stop < min(found.total, MAX_DEPTH),
        )

    def _suggestion(self, plan: Plan, found: Found) -> str | None:
        typed = set(plan.query.words_only().phrases) - plan.query.other_names
        unknown = plan.statistics and not all(documents_with(word, plan.statistics) for (word,) in typed)
        doubtful = unknown and (plan.query.words <= SHORT_QUERY or not found.lexical_total)
        if plan.query.text and (doubtful or not found.total):
            return did_you_mean(self.generation, plan.query.text, self.languages())
        return None

    def _facets(self, plan: Plan, found: Found) -> tuple["Tag", ...]:
        request = plan.request
        if not request.facets or not found.total:
            return ()
        if found.lexical_total:
            return tuple(self._vocabulary.facets(plan.terms, request.filters, request.facets))
        return tuple(self._vocabulary.facets(None, Filters(ids=frozenset(found.matches)), request.facets))


def _hit(rank: int, placed: Placed, tags: list[str], snippets: Snippets | None) -> Hit:
    document = placed.document
    terms = document.tokens.get("text", "")
    shown, highlights = snippets.of(document.text, terms, document.lang) if snippets else ("", ())
    return Hit(
        rank=rank,
        id=document.id,
        title=document.title,
        score=placed.score,
        snippet=shown,
        tags=tuple(tags),
        url=document.url,
        published=document.published,
        highlights=highlights,
        copies=placed.copies,
        explanation=placed.explanation,
    )


def _worth(plan: Plan) -> dict[Phrase, float]:
    """What to highlight. A rarer word weighs more in the choice of a snippet."""
    phrases = (plan.terms or plan.query).phrases if plan.query.text else ()
    return {phrase: 1 / math.log(2 + documents_with(" ".join(phrase), plan.statistics)) for phrase in phrases}
