"""Rankers measured on judged queries, each against the first."""

import logging
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from gistrank.errors import InputError
from gistrank.evaluation import measures
from gistrank.evaluation.comparison import requests_of
from gistrank.evaluation.measures import Judgments
from gistrank.records import Json
from gistrank.search.request import DIVERSIFIERS, NATIVE, SearchRequest
from gistrank.search.searcher import Searcher

log = logging.getLogger(__name__)

DEPTH = 100  # of a run, and of MAP and recall
DIVERSITIES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)
RANKERS = (
    NATIVE,
    "bm25:0",
    "bm25f:0",
    "tfidf:0",
    "ast:0",
    "semantic:0",
    "hybrid:0",
    "hybrid:textbook",
    "hybrid",
)

Run = dict[str, list[str]]  # query id -> document ids, best first


@dataclass(frozen=True, slots=True)
class Versus:
    """Queries won and lost against the baseline, and the two-sided p of Student's paired t-test."""

    won: int
    lost: int
    p: float | None  # None with one query


@dataclass(frozen=True, slots=True)
class Result:
    ranker: str
    run: Run
    scores: dict[str, list[float]]  # measure -> its value for each query
    versus: dict[str, Versus]  # empty for the baseline
    latency_ms: float  # the median

    def to_json(self) -> Json:
        return {
            "ranker": self.ranker,
            "queries": len(self.run),
            "measures": {name: statistics.fmean(values) for name, values in self.scores.items()},
            "versus_baseline": {name: asdict(versus) for name, versus in self.versus.items()},
            "latency_ms": self.latency_ms,
        }


@dataclass(frozen=True, slots=True)
class Point:
    diversifier: str
    diversity: float
    relevance: float
    coverage: float


class Experiment:
    """`request` holds what all rankers share: filters, defaults, and in `top` the measures' cut-off."""

    def __init__(
        self,
        searcher: Searcher,
        queries: Mapping[str, str],
        judgments: Mapping[str, Judgments],
        request: SearchRequest,
    ) -> None:
        if not request.top:
            raise InputError("top must be 1 or more to measure anything")
        self._searcher, self._judgments, self._top = searcher, judgments, request.top
        self._request = replace(request, top=max(request.top, DEPTH), snippets=False)
        self._queries = {id: text for id, text in queries.items() if id in judgments}
        self._check(queries)
        self.has_subtopics = any(judgments[id].subtopics for id in self._queries)

    @property
    def main_measure(self) -> str:
        return f"alpha-nDCG@{self._top}" if self.has_subtopics else f"nDCG@{self._top}"

    @property
    def axes(self) -> tuple[str, str]:
        """What a `Point`'s coverage and relevance are."""
        top = self._top
        spread = f"mean cosine distance between the top {top}"
        return f"subtopic recall@{top}" if self.has_subtopics else spread, f"nDCG@{top}"

    def default_rankers(self) -> list[str]:
        vectors = self._searcher.generation.has_vector_search
        return [name for name in RANKERS if vectors or not name.startswith("semantic")]

    def results(self, rankers: Sequence[str]) -> Iterator[Result]:
        baseline: dict[str, list[float]] = {}
        for name, request in requests_of(rankers, self._request).items():
            run, seconds = self._run(request)
            scores = self._measure(run)
            versus = {measure: paired(scores[measure], values) for measure, values in baseline.items()}
            baseline = baseline or scores
            yield Result(name, run, scores, versus, 1000 * statistics.median(seconds))

    def trade_off(self) -> Iterator[Point]:
        """Relevance and coverage as diversity varies."""
        coverage, relevance = self.axes
        for diversifier in DIVERSIFIERS:
            for diversity in DIVERSITIES:
                run, _ = self._run(
                    replace(self._request, top=self._top, diversifier=diversifier, diversity=diversity)
                )
                scores = self._measure(run)
                covered = scores.get(coverage) or [self._distance(ids) for ids in run.values()]
                yield Point(
                    diversifier, diversity, statistics.fmean(scores[relevance]), statistics.fmean(covered)
                )

    def _check(self, queries: Mapping[str, str]) -> None:
        if not self._queries:
            raise InputError(
                f"no query has judgments: the queries' ids are like {list(queries)[:3]}, "
                f"and the judgments' like {list(self._judgments)[:3]}"
            )
        if unjudged := len(queries) - len(self._queries):
            log.warning("%d of %d queries have no judgments, and are left out", unjudged, len(queries))
        if unasked := len(self._judgments) - len(self._queries):
            log.warning("the judgments name %d queries that were not given", unasked)
        named = sorted({id for query in self._queries for id in self._judgments[query].grades})
        if not named:
            raise InputError("the judgments call no document relevant: every grade is 0 or below")
        batches = [named[start : start + 500] for start in range(0, len(named), 500)]
        unknown = [
            id for ids in batches for id in sorted(ids - self._searcher.generation.candidates(ids).keys())
        ]
        if len(unknown) == len(named):
            raise InputError(f"none of the judged documents, such as {unknown[0]!r}, is in the index")
        if unknown:
            message = "%d of %d relevant documents, such as %r, are not in the index; they count as missed"
            log.warning(message, len(unknown), len(named), unknown[0])

    def _run(self, request: SearchRequest) -> tuple[Run, list[float]]:
        run, seconds = {}, []
        for id, text in self._queries.items():
            start = time.perf_counter()
            try:
                page = self._searcher.search(replace(request, query=text))
            except InputError as error:
                raise type(error)(f"query {id}: {error}") from None
            seconds.append(time.perf_counter() - start)
            run[id] = [hit.id for hit in page.hits]
        return run, seconds

    def _measure(self, run: Run) -> dict[str, list[float]]:
        top, depth = self._top, self._request.top
        chosen = [
            ("nDCG", measures.ndcg, top),
            ("MAP", measures.average_precision, depth),
            ("recall", measures.recall, depth),
        ]
        if self.has_subtopics:
            chosen += [
                ("alpha-nDCG", measures.alpha_ndcg, top),
                ("subtopic recall", measures.subtopic_recall, top),
            ]
        return {
            f"{name}@{cut}": [measure(ids, self._judgments[query], cut) for query, ids in run.items()]
            for name, measure, cut in chosen
        }

    def _distance(self, ids: Sequence[str]) -> float:
        documents = self._searcher.generation.candidates(ids).values()
        vectors = np.array([document.vector for document in documents if document.vector is not None])
        if len(vectors) < 2:
            return 0.0
        return float(1 - (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())


def paired(ours: Sequence[float], baseline: Sequence[float]) -> Versus:
    from scipy.special import stdtr

    gains = np.round(np.subtract(ours, baseline), 12)
    p = None
    if len(gains) > 1:
        error = gains.std(ddof=1) / np.sqrt(len(gains))
        p = float(2 * stdtr(len(gains) - 1, -abs(gains.mean()) / error) if error else not gains.any())
    return Versus(int((gains > 0).sum()), int((gains < 0).sum()), p)
