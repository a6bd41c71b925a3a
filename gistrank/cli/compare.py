"""`compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gistrank.cli import output
from gistrank.cli.options import DiversityOption, JsonOption, ModelOption, StoreOption, TopOption

if TYPE_CHECKING:
    from rich.text import Text

    from gistrank.evaluation.experiment import Experiment

commands = typer.Typer()


@commands.command()
def compare(
    query: Annotated[str | None, Argument(help="One query, to see the rankers' hits side by side.")] = None,
    ranker: Annotated[
        list[str] | None,
        Option(help="Such as native, tfidf or hybrid:textbook:0.5; repeatable. The first is the baseline."),
    ] = None,
    queries: Annotated[
        Path | None, Option(help='Lines of {"id", "text"}, to measure the rankers on.')
    ] = None,
    qrels: Annotated[Path | None, Option(help="Their judgments, in TREC form.")] = None,
    runs: Annotated[Path | None, Option(help="A folder to write a TREC run file a ranker into.")] = None,
    plot: Annotated[Path | None, Option(help="Draw into this PNG, SVG or PDF file.")] = None,
    diversity: DiversityOption = None,
    top: TopOption = 10,
    store: StoreOption = None,
    model: ModelOption = None,
    json: JsonOption = False,
) -> None:
    """Compare rankers on one query, or measure them on judged queries."""
    from gistrank.errors import InputError
    from gistrank.evaluation import comparison, plots, trec
    from gistrank.evaluation.experiment import Experiment
    from gistrank.index import Index
    from gistrank.search.request import SearchRequest
    from gistrank.topics.figures import check_picture

    if not (queries and qrels if query is None else not (queries or qrels or runs)):
        raise InputError("give either one QUERY, or --queries and --qrels (which --runs needs)")
    if plot:
        check_picture(plot)
    request = SearchRequest(query or "", diversity=diversity, top=top)
    with Index(store, model=model) as index:
        if queries and qrels:
            experiment = Experiment(
                index.searcher, trec.read_queries(queries), trec.read_qrels(qrels), request
            )
            _measure(experiment, ranker or experiment.default_rankers(), runs, json)
            if plot:
                with output.err.status("Varying the diversity"):
                    plots.plot_trade_off(plot, list(experiment.trade_off()), *experiment.axes)
        else:
            compared = comparison.compare(index.searcher, request, ranker or comparison.DEFAULT_RANKERS)
            (output.print_json if json else _print_side_by_side)(compared.to_json())
            if plot:
                plots.plot_movements(plot, compared)


def _measure(experiment: "Experiment", rankers: list[str], runs: Path | None, json: bool) -> None:
    from gistrank.evaluation.trec import write_run

    if runs:
        runs.mkdir(parents=True, exist_ok=True)
    records = []
    with output.err.status("Searching"):
        for result in experiment.results(rankers):
            records.append(result.to_json())
            if runs:
                write_run(runs / f"{result.ranker.replace(':', '_')}.run", result.ranker, result.run)
    if json:
        for record in records:
            output.print_json(record)
        return
    rows = []
    for record in records:
        versus = record["versus_baseline"].get(experiment.main_measure)
        p = (
            ""
            if not versus or versus["p"] is None
            else "<0.001"
            if versus["p"] < 0.001
            else f"{versus['p']:.3f}"
        )
        values = [f"{value:.3f}" for value in record["measures"].values()]
        games = f"{versus['won']}/{versus['lost']}" if versus else ""
        rows.append([record["ranker"], *values, f"{record['latency_ms']:.1f}", games, p])
    output.print_table(["ranker", *records[0]["measures"], "ms", "won/lost", "p"], rows)
    against = f"won/lost and p (paired t-test) are for {experiment.main_measure}, against {rankers[0]}"
    output.out.print(output.plain(f"{records[0]['queries']} queries; {against}.", "dim"))


def _print_side_by_side(compared: Any) -> None:
    from itertools import zip_longest

    rankers = compared["rankers"]
    for message in dict.fromkeys(note for ranker in rankers for note in ranker["notes"]):
        output.note(message)
    columns = [[_cell(hit) for hit in ranker["hits"]] for ranker in rankers]
    rows: list[list[object]] = [
        [rank, *cells] for rank, cells in enumerate(zip_longest(*columns, fillvalue=""), 1)
    ]
    rows.append(["", *(output.plain(f"overlap {ranker['overlap']:.0%}", "dim") for ranker in rankers)])
    if any(columns):
        output.print_table(["#", *(ranker["name"] for ranker in rankers)], rows, compared["query"])
    else:
        output.out.print("No hits.")


def _cell(hit: dict[str, Any]) -> "Text":
    cell, moved = output.plain(hit["title"] or hit["id"]), hit["movement"]
    if moved is None:
        cell.append(" new", "bold cyan")
    elif moved:
        cell.append(f" ↑{moved}" if moved > 0 else f" ↓{-moved}", "bold green" if moved > 0 else "bold red")
    return cell
