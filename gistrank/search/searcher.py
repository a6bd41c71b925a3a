"""Searching one generation of an index."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gistrank.documents import parse as parse_source
from gistrank.errors import InputError, LimitError, NotFoundError, StoreError
from gistrank.ranking.lexical import documents_with
from gistrank.ranking.query import Query
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.scorers.registry import load_scorer
from gistrank.records import Json
from gistrank.search import completion, spelling
from gistrank.search.facets import Facets, facet_keys
from gistrank.search.filters import Conditions, among, keys_of, store_filters
from gistrank.search.lookup import whole_index_statistics
from gistrank.search.metadata import chosen, plain_key
from gistrank.search.parsing import check_length
from gistrank.search.planning import ONLY_LEXICAL, Plan, Planner
from gistrank.search.request import NATIVE, SearchRequest
from gistrank.search.results import Completions, Hit, Page
from gistrank.search.retrieval import Found, Retrieval
from gistrank.search.snippets import Excerpt, Snippets
from gistrank.stores.protocol import MAX_DEPTH, NO_FILTERS, Generation, Phrase, TermQuery
from gistrank.text.analysis import is_stop_term

if TYPE_CHECKING:
    from gistrank.configuration import Configuration
    from gistrank.encoders.protocol import Encoder
    from gistrank.vocabulary.view import Vocabulary

MOST_RELATED_TERMS = 16
FACET_VALUES = 10
LONGEST_PREFIX = 200  # characters


class Searcher:
    """Long-lived, and safe to share between threads. `encoder` is called only where a vector is needed."""

    def __init__(
        self,
        generation: Generation,
        encoder: Callable[[], "Encoder"],
        vocabulary: "Vocabulary",
        settings: "Configuration",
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
        return SearchRequest(
            query, filters=store_filters(self._vocabulary, tags, filters, since, until), **options
        )

    def search(self, request: SearchRequest) -> Page:
        self._check(request)
        scorer = self._scorer(request)
        if "vectors" not in self.settings.processors:
            if request.mode == "semantic":
                raise InputError(
                    "semantic search needs vectors, and this index's GISTRANK_PROCESSORS has none"
                )
            request = replace(request, mode="lexical")
        if not request.query.strip():
            if request.filters == NO_FILTERS and not request.order and not request.facet_by:
                return Page()
            listing = request if request.order else replace(request, sort="date", fresh=None)
            return self._run(Plan(listing, Query("", ())))
        plan = self._planner().plan(request, scorer)
        if not plan.query.phrases or not (plan.terms or plan.by_meaning):
            return Page(notes=plan.notes)
        return self._run(plan)

    def suggest(self, typed: str, top: int = 10, **narrowing: Any) -> Completions:
        """Tags and titles for what is typed so far. `narrowing` is as in `request`."""
        self._check(SearchRequest(typed, top=top))
        if len(typed) > LONGEST_PREFIX:
            raise LimitError(f"a text to complete has {LONGEST_PREFIX} characters at most")
        filters = store_filters(self._vocabulary, **narrowing)
        titles = completion.titles(self.generation, typed, self.languages(), filters, top)
        return Completions(
            tuple(self._vocabulary.complete(typed, top, filters) if top else ()), tuple(titles)
        )

    def facet_keys(self, top: int = 10, **narrowing: Any) -> list[str]:
        """The metadata keys that are worth a facet. `narrowing` is as in `request`."""
        return facet_keys(self.generation, store_filters(self._vocabulary, **narrowing))[:top]

    def related(self, id: str, top: int = 10, *, show: Sequence[str] = (), **narrowing: Any) -> Page:
        """Documents like this one, by its keyphrases and its vector; never the document or its copies.

        One that is outside the filters is not found: what resembles it would tell what it is about.
        """
        filters = store_filters(self._vocabulary, **narrowing)
        self._check(request := SearchRequest("", top=top, filters=filters, show=show))
        passes = filters == NO_FILTERS or self.generation.match(None, among(filters, [id]), 0).total
        document = self.generation.candidates([id]).get(id) if passes else None
        if document is None:
            raise NotFoundError(
                f"no document{'' if filters == NO_FILTERS else ' within the filters'} has the id {id!r:.80}"
            )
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
        floor = self._planner().floor(query, statistics)
        page = self._run(
            Plan(request, query, terms, document.vector, by_meaning, floor, self._scorer(request), statistics)
        )
        others = [hit for hit in page.hits if id != hit.id and id not in hit.copies][:top]
        hits = tuple(replace(hit, rank=rank) for rank, hit in enumerate(others, 1))
        return Page(hits, len(hits), notes=page.notes)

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

    def _planner(self) -> Planner:
        return Planner(self.generation, self._encoder, self._vocabulary, self.settings, self.languages())

    def _run(self, plan: Plan) -> Page:
        request, retrieval = plan.request, Retrieval(self.generation, self.settings, plan)
        found = retrieval.sorted(request.order) if request.order else retrieval.by_relevance()
        if found.refusal and not plan.terms:
            raise StoreError(
                f"semantic search is refused, as {found.refusal}; search in hybrid or lexical mode"
            )
        facets, limit = Facets(self.generation, request.filters, found), request.facets or FACET_VALUES
        page = Page(
            hits=tuple(self._hits(plan, found)),
            total=found.total,
            exact=found.exact,
            facets=facets.tags(self._vocabulary, request.facets) if request.facets and found.total else (),
            facet_by={
                key: facets.values(plain_key(key), limit, self._vocabulary) for key in request.facet_by
            },
            more=0 < request.stop < min(found.total, MAX_DEPTH),
        )
        notes = [*plan.notes, *([ONLY_LEXICAL.format(found.refusal)] if found.refusal else ())]
        if choices := spelling.as_found(plan.spellings, found.best):
            page = replace(page, suggestion=spelling.rewritten(plan.query.text, choices))
            typed = " ".join(word.written for word in sorted(choices, key=lambda word: word.span))
            notes.append(f"Searched for “{page.suggestion}”, as “{typed}” was not found as typed.")
        return replace(page, notes=(*notes, *self._unknown(request, page)))

    def _hits(self, plan: Plan, found: Found) -> Iterator[Hit]:
        request, grouping = plan.request, self._vocabulary.grouping()
        snippets = Snippets(_worth(plan)) if request.snippets else None
        shown = self._metadata([placed.document.id for placed in found.page], request.show)
        for rank, placed in enumerate(found.page, request.start + 1):
            document = placed.document
            yield Hit(
                rank=rank,
                id=document.id,
                title=document.title,
                score=placed.score,
                tags=tuple(self._vocabulary.labels(document.tags, grouping)),
                url=document.url,
                published=document.published,
                copies=placed.copies,
                explanation=placed.explanation,
                metadata=shown.get(document.id, {}),
                pinned=document.id in plan.pins and not request.order,
                **(snippets.of(document) if snippets else Excerpt())._asdict(),
            )

    def _metadata(self, ids: Sequence[str], keys: Sequence[str]) -> dict[str, Json]:
        entries = self.generation.get(ids) if keys and ids else {}
        return {
            id: chosen({"lang": made.lang, **made.extra, **parse_source(entry.write.source).metadata}, keys)
            for id, entry in entries.items()
            if entry.write.source and (made := entry.enrichment)
        }

    def _unknown(self, request: SearchRequest, page: Page) -> Iterator[str]:
        """Notes on the keys and tags that no document has. Only those that came to nothing are looked up."""
        filters = request.filters
        keys = keys_of(filters.without) + [
            key for key, values in page.facet_by.items() if not values and key != "tags"
        ]
        keys += [
            key for key in request.show if page.hits and not any(key in hit.metadata for hit in page.hits)
        ]
        keys += [str(request.order.key)] if request.order and request.order.key not in (None, "title") else []
        if not page.total:
            keys += keys_of(filters.keywords) + [ranges[0][0].partition("\t")[0] for ranges in filters.ranges]
            if any(not values for _, values in filters.keywords):
                yield "No tag has that name."
        for key in dict.fromkeys(map(plain_key, keys)):
            if not any(
                f"{known}.".startswith(f"{key}.") for known in self.generation.facet("key", prefixes=[key])
            ):
                yield f"No document has the metadata key “{key}”."


def _worth(plan: Plan) -> dict[Phrase, float]:
    """What to highlight. A rarer word weighs more in the choice of a snippet."""
    phrases = (plan.terms or plan.query).phrases if plan.query.text else ()
    return {phrase: 1 / math.log(2 + documents_with(" ".join(phrase), plan.statistics)) for phrase in phrases}
