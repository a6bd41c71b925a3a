"""`demo`: the main job, on the bundled sample."""

import os
import shlex
import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.options import ModelOption
from gistrank.cli.output import out, plain, print_table
from gistrank.cli.progress import progress_bar

if TYPE_CHECKING:
    from gistrank.records import Json
    from gistrank.search.results import Hit

commands = typer.Typer()

QUERIES = ("jaguar", "mercury")
TOP = 5
SHOWN = (
    "jaguar-range",
    "jaguar-swimming",
    "python-testing",
    "java-threads",
    "mercury-missions",
    "mercury-core",
)
ORIGINS = {"By editors": "editor", "Learned from editors": "learned", "Discovered": "discovered"}


@commands.command()
def demo(
    # Not the usual default, nor GISTRANK_STORE: the sample must not land in a real index unasked.
    store: Annotated[str, typer.Option(help="Where to put the sample.")] = "gistrank-demo.db",
    model: ModelOption = None,
) -> None:
    """Index the bundled sample; show tags, and plain beside diversified results."""
    from importlib.resources import files

    from gistrank.index import Index
    from gistrank.readers.paths import read

    with Index(store, model=model) as index:
        with progress_bar("Indexing the sample") as progress:
            report = index.ingest(read([str(files("gistrank") / "sample" / "articles.jsonl")]), progress)
        where = index.location if index.is_remote else store
        out.print(plain(f"Indexed {report.done} sample articles in {where}.\n"))

        rows = [
            (document["title"], *(_labels(document, origin) for origin in ORIGINS.values()))
            for document in map(index.get, SHOWN)
            if document
        ]
        print_table(["Article", *ORIGINS], rows, "Tags")
        commonest = ", ".join(f"{tag.label} ({tag.count})" for tag in index.vocabulary.tags(limit=12))
        out.print(plain("The portal's commonest tags\n", "bold"), plain(commonest + "\n"), sep="")

        for query in QUERIES:
            pages = [index.search(query, diversity=diversity, top=TOP).hits for diversity in (0, None)]
            ranked = [(a.rank, _title(a), _title(b)) for a, b in zip(*pages, strict=True)]
            print_table(["", "By relevance alone", "Diversified"], ranked, f"Search: {query}")

    out.print(plain("Next", "bold"))
    program = "gistrank" if shutil.which("gistrank") else shlex.quote(os.path.relpath(sys.argv[0]))
    for command in ('search "heat pumps" --explain', "vocabulary learn", "serve"):
        out.print(plain(f"  {program} {command} --store {shlex.quote(where)}"), soft_wrap=True)


def _labels(document: "Json", origin: str) -> str:
    return ", ".join(tag["label"] for tag in document["portal_tags"] if tag["origin"] == origin)


def _title(hit: "Hit") -> str:
    copies = len(hit.copies)
    return hit.title + (f" (+{copies} {'copy' if copies == 1 else 'copies'})" if copies else "")
