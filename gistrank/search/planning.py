"""From a request to what is asked of the store."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from gistrank.errors import StoreError
from gistrank.ranking.lexical import Statistics, documents_with
from gistrank.ranking.query import Query, phrases_of, widen
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.settings import RankingSettings
from gistrank.records import Vectors
from gistrank.search import spelling
from gistrank.search.lookup import look_up, whole_index_statistics
from gistrank.search.parsing import parse
from gistrank.search.request import DEFAULT_SCORER, SearchRequest
from gistrank.stores.protocol import Generation, TermQuery
from gistrank.text.tagkeys import tag_key

if TYPE_CHECKING:
    from gistrank.encoders.protocol import Encoder
    from gistrank.vocabulary.view import Vocabulary

# Words. A longer query has enough others to go by: on SciFact, widening it only added wrong expansions.
SHORT_QUERY = 4
# Under the default model, nonsense comes within 0.3 of one in a hundred stories, and 0.43 of one in 20,000.
SMALL_INDEX, CHANCE_A_TENFOLD = 100, 0.06
POOL_BOOSTS = {"title": 4, "aside": 4}

NO_PLUGIN = "this cluster has no k-NN plugin (opensearch-knn)"
UNREADABLE = "the index's model cannot read this query (a multilingual --model can)"
ONLY_LEXICAL = "Only lexical matches were found, then scored again by meaning: {}."

_encoding = ThreadPoolExecutor(thread_name_prefix="gistrank-query")  # while a server looks the words up


@dataclass(frozen=True, slots=True)
class Plan:
    """With neither `terms` nor `by_meaning`, all that passes the filters matches."""

    request: SearchRequest
    query: Query
    terms: TermQuery | None = None  # finds the lexical matches
    vector: "Vectors | None" = None
    by_meaning: bool = False  # the vector finds matches; otherwise it only scores them
    floor: float = 0  # the cosine from which it does
    scorer: Scorer | None = None  # None: the store's own lexical scores
    statistics: Statistics = field(default_factory=dict)
    boosted: bool = False  # titles, phrases and tags count; the other scorers stay as their formulas say
    tags: frozenset[str] = frozenset()  # the keys of the tag that the query names
    pins: Sequence[str] = ()
    spellings: spelling.Spellings = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Planner:
    """`languages` are the index's, the commonest first, each with its count of documents."""

    generation: Generation
    encoder: Callable[[], "Encoder"]
    vocabulary: "Vocabulary"
    settings: RankingSettings
    languages: Mapping[str, int]

    def plan(self, request: SearchRequest, scorer: Scorer | None) -> Plan:
        semantic = request.mode == "semantic"
        if semantic and not self.generation.has_vector_search:
            raise StoreError(f"{NO_PLUGIN}, which semantic search needs; search in hybrid or lexical mode")
        vector_of = cache(self._embed)
        overlaps = self.generation.is_remote and request.mode != "lexical"
        meanwhile = _encoding.submit(vector_of, request.query) if overlaps else None
        plan = self._read(request, scorer, quotes=not semantic)
        if meanwhile and not meanwhile.cancel():  # if no thread was free, this one does it below
            meanwhile.exception()  # which comes again below
        quoted = plan.query.required and not request.as_typed
        if quoted and not self.generation.match(plan.terms, plan.request.filters, 0).total:
            note = "Nothing matches with the quotes, so the words were searched without them."
            plan = replace(self._read(request, scorer, quotes=False), notes=(note,))
        plan = replace(plan, pins=self.vocabulary.pinned(request.query))
        if request.mode == "lexical" or not plan.query.phrases:
            return plan
        vector = vector_of(self._meant(plan))
        notes: tuple[str, ...] = ()
        if vector is None:
            notes = (f"{'Nothing was searched' if semantic else 'Only words were matched'}: {UNREADABLE}.",)
        elif not self.generation.has_vector_search:
            notes = (ONLY_LEXICAL.format(NO_PLUGIN),)
        by_meaning = not notes and not plan.query.required
        terms, floor = None if semantic else plan.terms, self.floor(plan.query, plan.statistics)
        return replace(
            plan, terms=terms, vector=vector, by_meaning=by_meaning, floor=floor, notes=plan.notes + notes
        )

    def floor(self, query: Query, statistics: Statistics) -> float:
        """The larger the index, the nearer some document is to any nonsense. So where no document has any
        word of the query, the floor is higher."""
        chance, floor = self.generation.record.chance_similarity, self.settings.min_similarity
        if "min_similarity" not in self.settings.given():
            # Squared, as such a model also leaves most of the range unused: E5's chance is 0.72, and it gives
            # short related texts 0.75 to 0.8.
            floor = chance + (1 - chance) ** 2 * floor
        if not query.text or any(
            documents_with(term, statistics) for phrase in query.phrases for term in phrase
        ):
            return floor
        tenfolds = math.log10(max(SMALL_INDEX, *(of.documents for of in statistics.values())) / SMALL_INDEX)
        return floor + (1 - chance) * CHANCE_A_TENFOLD * tenfolds

    def _read(self, request: SearchRequest, scorer: Scorer | None, *, quotes: bool) -> Plan:
        generation, weights, lang = self.generation, self.settings.field_weights, next(iter(self.languages))
        query = replace(parse(request.query, self.languages, quotes=quotes), forgiving=not request.as_typed)
        short = query.words <= SHORT_QUERY and request.mode != "semantic"
        names = self.vocabulary.widen(query.text) if short else []
        query, statistics = look_up(generation, query, request.query, names, self.languages, list(weights))
        # A word that the vocabulary has another name for is no slip.
        forgiving = query.forgiving and not (names and query.words == 1)
        is_word = (lambda _: False) if request.mode == "lexical" else self._is_word
        spellings = spelling.spellings_of(generation, query, statistics, lang, is_word) if forgiving else {}
        if spellings:
            query = spelling.respelt(query, spellings, self.languages)
            if all(n for found in spellings.values() for n in found.values()):
                statistics = spelling.counted(statistics, spellings, self.languages)
            else:
                statistics = whole_index_statistics(generation, query, list(weights))
        sought = query
        if getattr(scorer, "forgives_spelling", False):
            words = [word.written for word in query.typed if not word.idle][: spelling.MOST_WORDS]
            near = generation.words(words) if words else {}
            sought = widen(query, (phrase for word in near for phrase in phrases_of(word, [lang])))
        terms = TermQuery(sought.phrases, weights, query.required)
        if boosted := request.scorer == DEFAULT_SCORER and request.mode != "semantic":
            terms = _favouring(terms, query)
        return Plan(
            replace(request, filters=replace(request.filters, unwanted=query.unwanted)),
            query,
            terms,
            scorer=scorer,
            statistics=statistics,
            boosted=boosted,
            tags=self._tag(query.text, lang) if short else frozenset(),
            spellings=spellings,
        )

    def _tag(self, text: str, lang: str) -> frozenset[str]:
        grouping = self.vocabulary.grouping()
        head = grouping.head(tag_key(text, lang))
        return frozenset(grouping.members(head) if grouping.rules.shows(head) else ())

    def _is_word(self, word: str) -> bool:
        """Whether the model knows it whole."""
        tokenizer = self.encoder().tokenizer
        return len(ids := tokenizer.tokenize(word).ids) == 1 and tokenizer.readable(ids)

    def _meant(self, plan: Plan) -> str:
        slips = {
            word: next(iter(of)) for word, of in plan.spellings.items() if not self._is_word(word.written)
        }
        return spelling.rewritten(plan.query.text, slips)

    def _embed(self, text: str) -> "Vectors | None":
        from gistrank.encoders.embedding import embed_queries

        vector: Vectors = embed_queries(self.encoder(), [text])[0]
        return vector if vector.any() else None


def _favouring(terms: TermQuery, query: Query) -> TermQuery:
    """So that the pool holds what the boosts would lift: short fields weigh more, and a title with all the
    words comes first."""
    terms = replace(
        terms, weights={name: weight * POOL_BOOSTS.get(name, 1) for name, weight in terms.weights.items()}
    )
    if not 1 < len(query.typed) <= spelling.MOST_WORDS:
        return terms
    *earlier, last = query.typed
    words = [*(word for word in earlier if not word.idle or query.words == 1), last]
    unfinished = last.written if query.forgiving and 2 <= len(last.written) <= 19 else ""
    groups = tuple(frozenset(form[0] for form in word.forms) for word in words)
    return replace(terms, favoured=groups, unfinished=unfinished if unfinished.isalpha() else "")
