"""`sync`."""

from collections import Counter
from itertools import chain
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.documents import DryRunOption, QueueOption, WaitOption, check_wait
from gistrank.cli.learning import stages
from gistrank.cli.options import BrokerOption, FieldOption, JsonOption, ModelOption, StoreOption, pairs
from gistrank.cli.output import finish, note, out, print_json, print_rejection
from gistrank.cli.progress import progress_bar

if TYPE_CHECKING:
    from gistrank.ingest.sync import SyncReport

commands = typer.Typer()

_NAMED_AT_MOST = 3  # skipped files of one ending; a site has pictures by the thousand


@commands.command()
def sync(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Folders or files.")],
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The source's name.", show_default="the folder's")
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the folder is served.")] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave out files and folders: 'tags/*'.")
    ] = None,
    dry_run: DryRunOption = False,
    force: Annotated[
        bool, typer.Option("--force", help="Even remove over half, or take ids from another source.")
    ] = False,
    queue: QueueOption = False,
    wait: WaitOption = False,
    field: FieldOption = None,
    store: StoreOption = None,
    broker: BrokerOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a source's documents what its files hold: add, change and remove."""
    from gistrank.index import Index

    check_wait(queue, wait)
    options = {"source": source, "base_url": base_url, "fields": pairs(field), "exclude": exclude or ()}
    with (
        Index(store, broker=broker, model=model) as index,
        index.plan_sync(*paths, force=force, **options) as plan,
    ):
        report = plan.report()
        _tell_of_files(report)
        if dry_run:
            for id_ in plan.removed():
                note(f"would remove {id_}", "")
            _print_tally(report, as_json)
            plan.check()
        elif queue:
            from gistrank.cli.queue import submit

            plan.check()
            _print_tally(report, as_json)
            if steps := plan.steps():
                submit(index, chain(*steps), wait=wait, as_json=as_json)
        else:
            due = report.new + report.changed + report.removed
            with progress_bar("Indexing", due) as progress, stages() as learning:
                report = index.apply_sync(plan, progress, learning)
            _print_tally(report, as_json)
    finish(report.done, len(report.rejected))


def _tell_of_files(report: "SyncReport") -> None:
    endings = Counter(PurePath(file.origin).suffix for file in report.skipped)
    for file in report.skipped:
        if endings[PurePath(file.origin).suffix] <= _NAMED_AT_MOST:
            note(f"{file.origin}: {file.cause}", "")
    if many := [f"{count:,} {ending}" for ending, count in endings.most_common() if count > _NAMED_AT_MOST]:
        note(f"skipped files: {', '.join(many)}; --json names them", "")
    for rejection in report.rejected:
        print_rejection(rejection)


def _print_tally(report: "SyncReport", as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
        return
    counts = {name: getattr(report, name) for name in ("new", "changed", "unchanged", "removed")}
    others = {"kept": report.kept, "rejected": len(report.rejected), "skipped": len(report.skipped)}
    counts |= {name: count for name, count in others.items() if count}
    out.print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
