"""Measures of one ranked list, as trec_eval and ndeval compute them. The tests hold them to both."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

ALPHA = 0.5  # a subtopic's worth halves with each earlier hit that covers it


@dataclass(frozen=True, slots=True)
class Judgments:
    """Of one query. Only relevant documents are listed."""

    grades: Mapping[str, int] = field(default_factory=dict)
    subtopics: Mapping[str, frozenset[str]] = field(default_factory=dict)


def ndcg(ids: Sequence[str], judged: Judgments, depth: int) -> float:
    """Normalised discounted cumulative gain (Järvelin and Kekäläinen, 2002); a grade is its own gain."""
    ideal = _discounted(sorted(judged.grades.values(), reverse=True)[:depth])
    return _discounted(judged.grades.get(id, 0) for id in ids[:depth]) / ideal if ideal else 0.0


def average_precision(ids: Sequence[str], judged: Judgments, depth: int) -> float:
    ranks = [rank for rank, id in enumerate(ids[:depth], 1) if id in judged.grades]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / max(len(judged.grades), 1)


def recall(ids: Sequence[str], judged: Judgments, depth: int) -> float:
    return len(judged.grades.keys() & ids[:depth]) / max(len(judged.grades), 1)


def subtopic_recall(ids: Sequence[str], judged: Judgments, depth: int) -> float:
    """The share of the subtopics that some hit covers (Zhai, Cohen and Lafferty, 2003)."""
    covered = {subtopic for id in ids[:depth] for subtopic in judged.subtopics.get(id, ())}
    return len(covered) / max(len(set().union(*judged.subtopics.values())), 1)


def alpha_ndcg(ids: Sequence[str], judged: Judgments, depth: int) -> float:
    """nDCG with gains that shrink for subtopics already covered (Clarke and others, 2008)."""

    def gain(id: str, seen: Counter[str]) -> float:
        return sum((1 - ALPHA) ** seen[subtopic] for subtopic in judged.subtopics.get(id, ()))

    gains, seen = [], Counter[str]()
    for id in ids[:depth]:
        gains.append(gain(id, seen))
        seen.update(judged.subtopics.get(id, ()))
    ideal: list[float] = []
    seen, left = Counter[str](), set(judged.subtopics)
    while left and len(ideal) < depth:  # the best order is NP-hard, so ndeval takes the greedy one
        best_gain, best = max((gain(id, seen), id) for id in left)
        ideal.append(best_gain)
        seen.update(judged.subtopics[best])
        left.remove(best)
    return _discounted(gains) / _discounted(ideal) if ideal else 0.0


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
