"""Scorers by name."""

from collections.abc import Callable

from gistrank.checks import check_choice
from gistrank.errors import InputError
from gistrank.ranking.scorers.ast import Ast
from gistrank.ranking.scorers.bm25 import Bm25, Bm25F
from gistrank.ranking.scorers.counts import Count, Frequency, TfIdf
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.ranking.settings import RankingSettings

ENTRY_POINT_GROUP = "gistrank.scorers"

BUILT_IN: dict[str, Callable[[RankingSettings], Scorer]] = {
    "bm25f": lambda settings: Bm25F(settings.bm25_k1, settings.bm25_b),
    "bm25": lambda settings: Bm25(settings.bm25_k1, settings.bm25_b),
    "tfidf": lambda _: TfIdf(),
    "ast": lambda _: Ast(),
    "ast-plain": lambda _: Ast(normalised=False),
    "count": lambda _: Count(),
    "frequency": lambda _: Frequency(),
}


def scorer_names() -> list[str]:
    from importlib.metadata import entry_points

    return [*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names - BUILT_IN.keys())]


def load_scorer(name: str, settings: RankingSettings) -> Scorer:
    if isinstance(name, str) and name in BUILT_IN:
        return BUILT_IN[name](settings)
    from importlib.metadata import entry_points

    check_choice("scorer", name, scorer_names())
    point = entry_points(group=ENTRY_POINT_GROUP)[name]
    try:
        scorer: Scorer = point.load()(settings)
    except Exception as error:
        raise InputError(f"scorer {name!r} ({point.value}) cannot be loaded: {error!r}") from error
    return scorer
