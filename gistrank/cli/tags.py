"""`tags`, `summarize` and `evaluate`, which need no store."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gistrank.cli.options import DiversityOption, FieldOption, JsonOption, ModelOption, Paths, pairs
from gistrank.cli.output import finish, note, out, plain, print_json, print_rejection, print_table
from gistrank.errors import InputError

if TYPE_CHECKING:
    from gistrank.configuration import Configuration
    from gistrank.documents import Document
    from gistrank.ingest.batching import Batch
    from gistrank.ingest.pipeline import Step
    from gistrank.records import Enrichment, Rejection

commands = typer.Typer()

_METHODS = "attention, fast or embedrank"


@commands.command()
def tags(
    paths: Paths,
    top: Annotated[int | None, typer.Option(min=0, help="At most so many.", show_default="10")] = None,
    diversity: DiversityOption = None,
    method: Annotated[str | None, typer.Option(help=f"{_METHODS}.", show_default="attention")] = None,
    lang: Annotated[str | None, typer.Option(help="The language of documents that name none.")] = None,
    field: FieldOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print each document's keyphrases."""
    from gistrank.configuration import Configuration

    def show(document: "Document", made: "Enrichment") -> None:
        keyphrases = made.keyphrases
        if as_json:
            print_json({"id": document.id, "keyphrases": [keyphrase.to_json() for keyphrase in keyphrases]})
        elif keyphrases:
            rows = [
                (k.text, f"{k.relevance:.2f}", ", ".join(f"{a.text} ({a.kind})" for a in k.aliases))
                for k in keyphrases
            ]
            out.print(plain(_heading(document), "bold"))
            print_table(("Tag", "Relevance", "Aliases"), rows)
        else:
            out.print(plain(_heading(document), "bold"), "\n no tags\n")

    settings = Configuration.load(
        keyphrase_count=top, keyphrase_diversity=diversity, keyphrase_method=method, model=model
    )
    _each_document(paths, field, settings, "keyphrases", show, lang)


@commands.command()
def summarize(
    paths: Paths,
    top: Annotated[int | None, typer.Option(min=0, help="At most so many.", show_default="3")] = None,
    diversity: DiversityOption = None,
    field: FieldOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print each document's key sentences."""
    from gistrank.configuration import Configuration

    def show(document: "Document", made: "Enrichment") -> None:
        sentences = made.key_sentences
        if as_json:
            print_json({"id": document.id, "sentences": sentences})
            return
        out.print(plain(_heading(document), "bold"))
        for sentence in sentences:
            out.print(plain(f"- {sentence}"))
        out.print()

    settings = Configuration.load(sentence_count=top, sentence_diversity=diversity, model=model)
    _each_document(paths, field, settings, "sentences", show)


@commands.command()
def evaluate(
    path: Annotated[str, typer.Argument(metavar="LABELLED.jsonl", help="Documents with their `keyphrases`.")],
    method: Annotated[
        list[str] | None, typer.Option(help=f"{_METHODS}; may be repeated.", show_default="all")
    ] = None,
    diversity: DiversityOption = None,
    field: FieldOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score each method's keyphrases against labelled ones, beside a TF-IDF baseline."""
    from gistrank.evaluation.keyphrases import compare_methods, read_labelled
    from gistrank.readers.paths import read
    from gistrank.readers.settings import ReaderSettings
    from gistrank.tagging.settings import METHODS

    truth, rejections = read_labelled(read([path], pairs(field), ReaderSettings.load()))
    for rejection in rejections:
        print_rejection(rejection)
    if not truth:
        raise InputError(f"{path} holds no labelled document")
    scores = compare_methods(truth, method or METHODS, diversity=diversity, model=model)
    if as_json:
        for name, row in scores.items():
            print_json({"method": name, "documents": len(truth)} | row)
    else:
        rows = [
            [
                measure,
                *(
                    f"{row[measure]:.3f}" if measure == "redundancy" else f"{row[measure]:.1f}"
                    for row in scores.values()
                ),
            ]
            for measure in scores["tfidf"]
        ]
        print_table(["", *scores], rows, title=f"{len(truth):,} documents")
    finish(len(truth), len(rejections))


def _heading(document: "Document") -> str:
    return f"{document.id}: {document.title:.100}" if document.title else str(document.id)


def _each_document(
    paths: list[str],
    field: list[str] | None,
    settings: "Configuration",
    only: "Step",
    show: "Callable[[Document, Enrichment], None]",
    lang: str | None = None,
) -> None:
    """Show what the step makes of each document, in order, on all cores."""
    from functools import partial

    from gistrank.ingest.accepting import accept_all
    from gistrank.ingest.api import enrich_under
    from gistrank.ingest.batching import feed
    from gistrank.ingest.parallel import ordered_map
    from gistrank.readers.paths import read
    from gistrank.records import Rejection

    work = partial(enrich_under, settings, only=only, lang=lang)
    work([])  # a wrong option or model is refused before anything is read
    done = rejected = 0

    def consume(batches: "Iterator[Batch]") -> None:
        nonlocal done, rejected
        for results in ordered_map(partial(_work_on, work), batches, settings.processes):
            for result in results:
                if isinstance(result, Rejection):
                    rejected += 1
                    print_rejection(result)
                else:
                    done += 1
                    show(*result)

    feed(accept_all(read(paths, pairs(field), settings), settings), consume)
    if not done + rejected:
        note("no documents found")
    finish(done, rejected)


def _work_on(
    work: "Callable[[Sequence[Document]], Sequence[Any]]", batch: "Batch"
) -> "list[tuple[Document, Any] | Rejection]":
    from gistrank.documents import Document, parse
    from gistrank.records import Rejection

    documents = [parse(item.write.source or {}) for item in batch if not isinstance(item, Rejection)]
    pending = zip(documents, work(documents), strict=True)
    results: list[tuple[Document, Any] | Rejection] = []
    for item in batch:
        if isinstance(item, Rejection):
            results.append(item)
            continue
        document, result = next(pending)
        if isinstance(result, InputError):
            results.append(Rejection(item.origin, str(result), document.id))
        else:
            results.append((Document(document.id, document.title), result))
    return results
