"""`reindex`, `backup`, `restore` and `doctor`."""

from typing import Annotated

import typer

from gistrank.cli.options import BrokerOption, FieldOption, JsonOption, ModelOption, StoreOption, pairs
from gistrank.cli.output import NOTHING_DONE, out, plain, print_json, print_table
from gistrank.cli.progress import conclude, progress_bar

commands = typer.Typer()

BackupArgument = Annotated[str, typer.Argument(metavar="FILE", help="The backup.")]


@commands.command()
def reindex(
    source: Annotated[
        str | None,
        typer.Option("--from", help="Take in this other index: gistrank's, or any on OpenSearch."),
    ] = None,
    field: FieldOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Upgrade an older index even if it was made under other settings.")
    ] = False,
    store: StoreOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Enrich every stored document again, with no downtime."""
    from gistrank.index import Index

    with (
        Index(store, model=model) as index,
        progress_bar("Reindexing", None if source else index.count()) as progress,
    ):
        report = index.reindex(source=source, fields=pairs(field), force=force, progress=progress)
    conclude(report, as_json)


@commands.command()
def backup(file: BackupArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Copy the whole index into one file, while writes go on."""
    from gistrank.index import Index

    with Index(store) as index, progress_bar("Backing up", index.count()) as progress:
        documents = index.backup(file, progress)
    _tell_copied(documents, file, as_json)


@commands.command()
def restore(file: BackupArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Make a new index from a backup, on either store."""
    from gistrank.index import Index

    with Index(store) as index, progress_bar("Restoring") as progress:
        documents = index.restore(file, progress)
    _tell_copied(documents, index.location, as_json)


def _tell_copied(documents: int, target: str, as_json: bool) -> None:
    if as_json:
        print_json({"documents": documents, "to": target})
    else:
        out.print(plain(f"{documents:,} document{'s' * (documents != 1)} copied to {target}"), soft_wrap=True)


@commands.command()
def doctor(
    store: StoreOption = None,
    broker: BrokerOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the store, the index, the model, the broker and the workers."""
    from gistrank.index import Index
    from gistrank.workers.checkup import checks

    with Index(store, broker=broker, model=model) as index:
        findings = list(checks(index))
    if as_json:
        for name, passed, detail in findings:
            print_json({"check": name, "ok": passed, "detail": detail})
    else:
        marks = {True: plain("ok", "green"), False: plain("FAILED", "red")}
        print_table(
            ["Check", "", "Found"], [(name, marks[passed], detail) for name, passed, detail in findings]
        )
    if not all(passed for _, passed, _ in findings):
        raise SystemExit(NOTHING_DONE)
