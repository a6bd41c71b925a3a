"""`worker`, `status` and `retry`, and the `--queue` side of `ingest` and `delete`."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.options import BrokerOption, JsonOption, ModelOption, StoreOption
from gistrank.cli.output import finish, note, out, plain, print_json, print_rejection, print_table
from gistrank.cli.progress import conclude, progress_bar
from gistrank.errors import GistrankError, InputError, UnavailableError

if TYPE_CHECKING:
    from gistrank.index import Index
    from gistrank.ingest.accepting import Accepted
    from gistrank.ingest.report import Report
    from gistrank.records import Rejection
    from gistrank.workers.queue import Queue
    from gistrank.workers.records import Job, QueueStatus, Receipt

commands = typer.Typer()

_COUNTS = ("pending", "indexed", "unchanged", "deleted", "superseded", "missing", "failed")


@commands.command()
def worker(
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="How many processes.", show_default="one for each core")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only tell, by the exit status, whether one runs on this host.")
    ] = False,
    store: StoreOption = None,
    broker: BrokerOption = None,
    model: ModelOption = None,
) -> None:
    """Enrich and index queued documents, until stopped."""
    from gistrank.ingest.parallel import ONE_THREAD

    os.environ.update(ONE_THREAD | dict(os.environ))  # processes scale better than threads
    from gistrank.index import Index
    from gistrank.workers.queue import Queue

    with Index(store, broker=broker, model=model, processes=concurrency) as index, Queue(index) as queue:
        if not check:
            from gistrank.plugin.queued import EitherWork
            from gistrank.workers.worker import run_worker

            run_worker(queue, EitherWork())
        elif not any(found.host == socket.gethostname() for found in queue.workers()):
            note(f"no worker for {index.location} is running on this host", "red")
            raise SystemExit(1)


@commands.command()
def status(
    job: Annotated[str | None, typer.Argument(help="A job's id, to see its documents.")] = None,
    store: StoreOption = None,
    broker: BrokerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the backlog, the workers, recent jobs and failed documents."""
    from gistrank.index import Index
    from gistrank.workers.queue import Queue

    with Index(store, broker=broker) as index, Queue(index) as queue:
        if as_json:
            print_json((queue.status() if job is None else queue.job(job)).to_json())
        elif job is None:
            _print_status(queue.status())
        else:
            _print_job(queue.job(job))


@commands.command()
def retry(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these documents.")] = None,
    job: Annotated[str | None, typer.Option(help="Only this job's.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait until the workers are done.")] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Give up on them instead, for good.")] = False,
    store: StoreOption = None,
    broker: BrokerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue failed documents again."""
    from gistrank.index import Index
    from gistrank.workers.queue import Queue

    if discard and wait:
        raise InputError("--wait does not go with --discard")
    with Index(store, broker=broker) as index, Queue(index) as queue:
        if discard:
            count = queue.discard(ids or (), job)
            print_json({"discarded": count}) if as_json else out.print(f"{count:,} discarded")
        else:
            _follow(queue, queue.retry(ids or (), job), "no failed documents", wait=wait, as_json=as_json)


def submit(index: "Index", items: Iterable["Accepted | Rejection"], *, wait: bool, as_json: bool) -> None:
    from gistrank.ingest.report import Report
    from gistrank.workers.queue import Queue

    _check_model(index)
    job, queued = None, 0

    def watch(part: "Receipt") -> None:
        nonlocal job, queued
        job, queued = job or part.job, queued + part.accepted
        advance(Report(indexed=part.accepted, rejected=part.rejected))

    with Queue(index) as queue:
        try:
            with progress_bar("Queueing") as advance:
                receipt = queue.stream(items, watch)
        except (GistrankError, OSError, KeyboardInterrupt):
            if job:
                note(f"job {job}: {queued:,} queued before this stopped")
            raise
        _follow(queue, receipt, "no documents found", wait=wait, as_json=as_json)


def _check_model(index: "Index") -> None:
    """Workers follow the index's model and settings, so asking for others must not pass in silence."""
    if index.settings != index.settings.as_recorded():
        with suppress(UnavailableError):
            if index.exists():
                index.create()
                return
        note("the workers make the index: give its model and tagging settings to `gistrank worker`")


def _follow(queue: "Queue", receipt: "Receipt", if_empty: str, *, wait: bool, as_json: bool) -> None:
    """Tell of the job. With `wait`, end as an inline ingest does."""
    from gistrank.ingest.report import Report

    line = f"job {receipt.job}: {receipt.accepted:,} queued" if receipt.job else "0 queued"
    if wait and (receipt.job or receipt.rejected or as_json):
        report = Report(rejected=list(receipt.rejected), unlisted=receipt.unlisted)
        if receipt.job:
            note(line, "")
            report.include(await_job(queue, receipt.job, receipt.accepted))
        conclude(report, as_json)
        return
    if as_json:
        print_json(receipt.to_json())
    elif receipt.job or receipt.rejected:
        out.print(
            line + (f", {len(receipt.rejected) + receipt.unlisted:,} rejected" if receipt.rejected else "")
        )
    else:
        note(if_empty)
    if receipt.job:
        with suppress(UnavailableError):
            queue.explain_delay()
    finish(receipt.accepted, len(receipt.rejected))


def await_job(queue: "Queue", job: str, total: int) -> "Report":
    from gistrank.ingest.report import Report

    pending = total

    def watch(found: "Job") -> None:
        nonlocal pending
        advance(Report(indexed=pending - found.pending))
        pending = found.pending

    with progress_bar("Indexing", total) as advance:
        report = queue.wait(job, watch=watch)
    for rejection in report.rejected + report.conflicts:
        print_rejection(rejection)
    return report


def _print_status(found: "QueueStatus") -> None:
    megabytes = f"{found.bytes / 2**20:,.1f} of {found.max_bytes / 2**20:,.0f} MB"
    out.print(f"{found.backlog:,} queued ({megabytes}), {found.rate:,} a second, {found.failed:,} failed\n")
    if found.workers:
        rows = [(w.host, w.pid, f"{w.busy} of {w.processes}", plain(w.trouble, "red")) for w in found.workers]
        print_table(["Host", "Process", "Busy", "Waiting because"], rows, "Workers")
    else:
        note("no worker is running; start `gistrank worker`")
    if found.jobs:
        jobs = [(job.id, job.created, job.state, _tally(job)) for job in found.jobs]
        print_table(["Job", "Created", "State", "Documents"], jobs, "Recent jobs")
    if found.failures:
        newest = f" (the newest {len(found.failures)})" if len(found.failures) < found.failed else ""
        failures = [(failure.id, failure.origin, failure.cause) for failure in found.failures]
        print_table(["Id", "From", "Cause"], failures, f"Failed{newest}: `gistrank retry` queues them again")


def _print_job(job: "Job") -> None:
    out.print(f"job {job.id}, created {job.created}: {job.state}; {_tally(job)}")
    rows = [(document.id, document.origin, document.status, document.cause) for document in job.documents]
    if rows:
        print_table(["Id", "From", "Status", "Cause"], rows)
    if unlisted := job.accepted - len(rows):
        out.print(f"and {unlisted:,} more")


def _tally(job: "Job") -> str:
    return ", ".join(f"{count:,} {name}" for name in _COUNTS if (count := getattr(job, name))) or "none"
