"""`matrix`, `graph` and `topics`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gistrank.cli import output
from gistrank.cli.options import JsonOption, StoreOption

if TYPE_CHECKING:
    from gistrank.topics.matrix import Matrix

commands = typer.Typer()

Phrases = Annotated[
    list[str] | None, Argument(metavar="[PHRASE]...", help="With none, the index's commonest tags.")
]
PhrasesOption = Annotated[Path | None, Option("--phrases", help="A text file with one phrase a line.")]
MostOption = Annotated[int, Option("--top", min=1, help="How many tags to take, where no phrase is given.")]
ScorerOption = Annotated[str, Option("--scorer", help="Any scorer, or tags: 1 where editors gave the tag.")]
ThresholdOption = Annotated[
    float | None,
    Option(min=0, help="The score from which a document counts.", show_default="0.25 for ast, else above 0"),
]


@commands.command()
def matrix(
    phrase: Phrases = None,
    phrases: PhrasesOption = None,
    top: MostOption = 100,
    scorer: ScorerOption = "bm25",
    to: Annotated[Path | None, Option("--output", help="A .csv or a sparse .npz file; - prints CSV.")] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Score every phrase in every document."""
    from gistrank.topics.figures import check_output

    printed = to == Path("-")
    if to and not printed:
        check_output(to, (".csv", ".npz"))
    found = _build(store, phrase, phrases, top, scorer)
    if to and to.suffix.lower() == ".npz":
        found.write_npz(to)
    elif to and not printed:
        with to.open("w", encoding="utf-8-sig", newline="") as stream:  # the mark is for spreadsheets
            found.write_csv(stream)
    if json:
        for number, text in enumerate(found.phrases):
            scores = {found.ids[column]: score for column, score in zip(*found.row(number), strict=True)}
            output.print_json({"phrase": text, "scores": scores})
    elif printed:
        found.write_csv(sys.stdout)
    elif to:
        output.out.print(
            output.plain(f"Wrote {len(found.phrases):,} phrases by {len(found.ids):,} documents to {to}.")
        )
    else:
        rows = [[text, *_summary(found, number)] for number, text in enumerate(found.phrases)]
        output.print_table(["phrase", "documents", "best score", "best document"], rows)


@commands.command()
def graph(
    phrase: Phrases = None,
    phrases: PhrasesOption = None,
    top: MostOption = 100,
    scorer: ScorerOption = "bm25",
    threshold: ThresholdOption = None,
    confidence: Annotated[float, Option(min=0, max=1, help="The share of a's documents that hold b.")] = 0.6,
    to: Annotated[Path | None, Option("--output", help="A .graphml or .json file.")] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Show which phrase implies which."""
    from json import dumps

    from gistrank.topics.figures import check_output
    from gistrank.topics.graph import phrase_graph

    if to:
        check_output(to, (".graphml", ".json"))
    found = phrase_graph(
        _build(store, phrase, phrases, top, scorer), _threshold(threshold, scorer), confidence
    )
    if to and to.suffix.lower() == ".graphml":
        found.write_graphml(to)
    elif to:
        to.write_text(dumps(found.to_json()), encoding="utf-8")
    if json:
        output.print_json(found.to_json())
        return
    if found.edges and not to:
        rows = [[edge.source, edge.target, f"{edge.confidence:.2f}", edge.documents] for edge in found.edges]
        output.print_table(["phrase", "implies", "confidence", "documents"], rows)
    written = f", written to {to}" if to else ""
    output.out.print(output.plain(f"Phrases: {len(found.nodes):,}. Edges: {len(found.edges):,}{written}."))


@commands.command()
def topics(
    phrase: Phrases = None,
    phrases: PhrasesOption = None,
    top: MostOption = 200,
    scorer: ScorerOption = "bm25",
    threshold: ThresholdOption = None,
    count: Annotated[int, Option("--topics", min=2, help="How many topics to look for.")] = 10,
    plot: Annotated[Path | None, Option(help="Draw a heat map into this PNG, SVG or PDF file.")] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Group phrases and documents into topics."""
    from gistrank.topics.figures import check_picture
    from gistrank.topics.topics import find_topics, plot_topics

    if plot:
        check_picture(plot)
    scores = _build(store, phrase, phrases, top, scorer)
    found = find_topics(scores, _threshold(threshold, scorer), count)
    rows = []
    for number, topic in enumerate(found, 1):
        record, first = topic.to_json(scores), topic.documents[0]
        if json:
            output.print_json({"topic": number} | record)
        rows.append(
            [
                number,
                len(topic.documents),
                ", ".join(record["phrases"][:8]),
                scores.titles[first] or scores.ids[first],
            ]
        )
    if not json:
        output.print_table(["topic", "documents", "phrases", "typical document"], rows)
    if plot:
        plot_topics(plot, scores, found)


def _build(store: str | None, typed: list[str] | None, file: Path | None, most: int, scorer: str) -> "Matrix":
    from gistrank.errors import InputError
    from gistrank.evaluation.lines import read_lines
    from gistrank.index import Index
    from gistrank.ranking.scorers.registry import load_scorer
    from gistrank.topics.matrix import scored_matrix, tag_matrix

    given = [*(typed or ()), *(read_lines(file) if file else ())]
    phrases = list(dict.fromkeys(filter(None, map(str.strip, given))))
    if not phrases and (typed or file):
        raise InputError(f"{file or 'the command line'} holds no phrase")
    with Index(store) as index, output.err.status("Scoring"):
        entries = index.entries()
        if scorer == "tags":
            found = tag_matrix(entries, phrases or None, most)
        else:
            chosen = load_scorer(scorer, index.settings)
            found = scored_matrix(
                entries, phrases or [tag.label for tag in index.vocabulary.tags(limit=most)], chosen
            )
    if not found.phrases:
        whose = "editors' tags" if scorer == "tags" else "published tags"
        raise InputError(f"the index has no {whose}; name the phrases yourself")
    return found


def _threshold(given: float | None, scorer: str) -> float:
    return given if given is not None else 0.25 if scorer == "ast" else 0


def _summary(found: "Matrix", number: int) -> list[object]:
    columns, scores = found.row(number)
    if not columns:
        return [0, "", ""]
    best = columns[scores.index(max(scores))]
    return [len(columns), f"{max(scores):.3f}", found.titles[best] or found.ids[best]]
