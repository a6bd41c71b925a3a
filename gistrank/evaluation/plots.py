"""Pictures of comparisons."""

from collections.abc import Sequence
from pathlib import Path

from gistrank.evaluation.comparison import Comparison
from gistrank.evaluation.experiment import Point
from gistrank.topics.figures import picture


def plot_trade_off(path: Path, points: Sequence[Point], coverage: str, relevance: str) -> None:
    with picture(path, 7.5, 5) as axes:
        for diversifier in dict.fromkeys(point.diversifier for point in points):
            own = [point for point in points if point.diversifier == diversifier]
            places = [(point.coverage, point.relevance) for point in own]
            (line,) = axes.plot(*zip(*places, strict=True), "o-", label=diversifier)
            for place, point in dict(zip(places[::-1], own[::-1], strict=True)).items():
                axes.annotate(
                    f"{point.diversity:g}", place, (5, 4), textcoords="offset points", color=line.get_color()
                )
        axes.set(
            xlabel=f"Coverage: {coverage}",
            ylabel=f"Relevance: {relevance}",
            title="As diversity goes from 0 to 1",
        )
        axes.legend(title="Diversifier")
        axes.grid(alpha=0.3)


def plot_movements(path: Path, comparison: Comparison) -> None:
    """A column for each ranker, and a line for each document."""
    pages = list(comparison.pages.values())
    ranks = [{hit.id: hit.rank for hit in page.hits} for page in pages]
    titles = {hit.id: (hit.title or hit.id)[:32] for page in pages for hit in page.hits}
    rows = sorted({rank for column in ranks for rank in column.values()})
    with picture(path, 1 + 3.2 * len(pages), min(1.5 + 0.45 * len(rows), 60)) as axes:
        for id, title in titles.items():
            (line,) = axes.plot([column.get(id, float("nan")) for column in ranks], linewidth=2)
            box = {"facecolor": "white", "edgecolor": line.get_color(), "boxstyle": "round"}
            for place, column in enumerate(ranks):
                if id in column:
                    axes.text(place, column[id], title, ha="center", va="center", size=8, bbox=box)
        axes.set_xticks(range(len(pages)), list(comparison.pages))
        axes.set(yticks=rows, ylabel="Rank", title=comparison.query[:100], xlim=(-0.5, len(pages) - 0.5))
        axes.set_ylim(max(rows, default=1) + 0.6, min(rows, default=1) - 0.6)
