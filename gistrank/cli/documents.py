"""`ingest`, `get`, `delete` and `export`."""

from typing import Annotated, Any

import typer

from gistrank.cli.learning import stages
from gistrank.cli.options import BrokerOption, FieldOption, JsonOption, ModelOption, Paths, StoreOption, pairs
from gistrank.cli.output import note, out, print_json, print_rejection
from gistrank.cli.progress import conclude, progress_bar
from gistrank.errors import InputError, NotFoundError

commands = typer.Typer()

QueueOption = Annotated[bool, typer.Option("--queue", help="Hand the work to the workers.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show what would be done, and do nothing.")]
WaitOption = Annotated[bool, typer.Option("--wait", help="With --queue: wait until the workers are done.")]


@commands.command()
def ingest(
    paths: Paths,
    queue: QueueOption = False,
    wait: WaitOption = False,
    field: FieldOption = None,
    store: StoreOption = None,
    broker: BrokerOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Enrich documents and index them."""
    from gistrank.index import Index
    from gistrank.readers.paths import read

    check_wait(queue, wait)
    with Index(store, broker=broker, model=model) as index:
        records = read(paths, pairs(field), index.settings)
        if queue:
            from gistrank.cli.queue import submit
            from gistrank.ingest.accepting import accept_all

            submit(index, accept_all(records, index.settings), wait=wait, as_json=as_json)
            return
        with progress_bar("Indexing") as progress, stages() as learning:
            report = index.ingest(records, progress, learning)
    conclude(report, as_json)


@commands.command()
def get(id: str, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Print a stored document with its keyphrases, as JSON."""
    from gistrank.index import Index

    with Index(store) as index:
        if not (document := index.get(id)):
            raise NotFoundError(f"{index.location} has no document {id!r}")
    print_json(document)


@commands.command()
def delete(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", metavar="KEY=VALUE", help="All that pass, as in search.")
    ] = None,
    dry_run: DryRunOption = False,
    version: Annotated[int | None, typer.Option(help="For ids that their sender versions.")] = None,
    queue: QueueOption = False,
    wait: WaitOption = False,
    store: StoreOption = None,
    broker: BrokerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete documents."""
    from gistrank.index import Index

    check_wait(queue, wait)
    if not ids and not filters:
        raise InputError("name the documents to delete by their ids, or with --filter KEY=VALUE")
    ids = ids or []
    chosen: dict[str, Any] = {"version": version, "filters": filters or None}
    with Index(store, broker=broker) as index:
        if dry_run:
            found = index.existing([item.write.id for item in index.deletes(*ids, **chosen)])
            for id_ in sorted(found):
                note(f"would delete {id_}", "")
            if as_json:
                print_json({"would_delete": len(found)})
            else:
                out.print(f"{len(found):,} would be deleted")
            return
        if queue:
            from gistrank.cli.queue import submit

            submit(index, index.deletes(*ids, **chosen), wait=wait, as_json=as_json)
            return
        for id_ in ids:
            if not index.get(id_):
                note(f"{id_}: no such document; the delete is kept, in case its write is still on the way")
        report = index.delete(*ids, **chosen)
    for rejection in report.rejected + report.conflicts:
        print_rejection(rejection)
    conclude(report, as_json)


@commands.command()
def export(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Print every document with its keyphrases, as JSON Lines that `ingest` reads back."""
    from gistrank.index import Index

    with Index(store) as index:
        for document in index.export():
            print_json(document)


def check_wait(queue: bool, wait: bool) -> None:
    if wait and not queue:
        raise InputError("--wait goes with --queue")
