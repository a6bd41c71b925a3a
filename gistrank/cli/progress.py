"""A progress bar and a closing tally for commands that write."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gistrank.cli.output import err, finish, note, out, print_json, print_rejection

if TYPE_CHECKING:
    from gistrank.ingest.report import Progress, Report


@contextmanager
def progress_bar(label: str, total: int | None = None) -> Iterator["Progress"]:
    """Also prints each rejection as it comes. The bar shows only on a terminal."""
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = (TextColumn(label), BarColumn(), TextColumn("{task.fields[tally]}"), TimeElapsedColumn())
    with Bar(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task, started, done = bar.add_task(label, total=total, tally=""), time.monotonic(), 0

        def advance(part: "Report") -> None:
            nonlocal done
            for rejection in part.rejected + part.conflicts:
                print_rejection(rejection)
            done += part.done + len(part.rejected)
            rate = done / (time.monotonic() - started)
            bar.update(task, completed=done, tally=f"{done:,} documents, {rate:,.0f} a second")

        yield advance


def conclude(report: "Report", as_json: bool) -> None:
    if as_json:
        print_json(report.to_json())
    else:
        indexed = f"indexed ({report.indexed - report.replaced:,} new, {report.replaced:,} replaced)"
        counts = {indexed if report.replaced else "indexed": report.indexed}
        counts |= {name: getattr(report, name) for name in ("unchanged", "deleted", "superseded")}
        counts |= {"not found": report.missing, "rejected": report.refused}
        if tally := ", ".join(f"{count:,} {name}" for name, count in counts.items() if count):
            out.print(tally)
        else:
            note("no documents found")
    finish(report.done, len(report.rejected))
