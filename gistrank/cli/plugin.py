"""`enrich` and `proxy`, for an index that gistrank did not make."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.options import BrokerOption, FieldOption, JsonOption, ModelOption, pairs
from gistrank.cli.output import finish, note, out, print_json
from gistrank.cli.progress import progress_bar
from gistrank.cli.queue import await_job
from gistrank.errors import InputError

if TYPE_CHECKING:
    from gistrank.ingest.report import Progress, Report
    from gistrank.plugin.enriching import Enriching
    from gistrank.plugin.rewriting import Pointer
    from gistrank.plugin.target import Target

commands = typer.Typer()

IntoOption = Annotated[str, typer.Option(help="The object field that gistrank writes.")]

_CAUTION = (
    "Each rewrite gives a document a new _seq_no. If the index's writers use if_seq_no, by-query calls, "
    "external_gte, or _update without retry_on_conflict, pause them meanwhile, and then let them "
    "write through `gistrank proxy`."
)


@commands.command()
def enrich(
    url: Annotated[str, typer.Argument(metavar="URL/INDEX", help="An index or alias of yours.")],
    field: FieldOption = None,
    into: IntoOption = "gistrank",
    follow: Annotated[bool, typer.Option("--follow", help="Go on with later writes, until stopped.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and show the mapping.")] = False,
    mapping_only: Annotated[
        bool, typer.Option("--mapping-only", help="Add the mapping for the proxy, and rewrite nothing.")
    ] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Hand the documents to the workers.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="With --queue: wait until they are done.")] = False,
    broker: BrokerOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add keyphrases and vectors to the documents of your own index, in place."""
    from gistrank.configuration import Configuration
    from gistrank.plugin.enriching import Enriching
    from gistrank.plugin.target import Target

    writeless = {"--dry-run": dry_run, "--mapping-only": mapping_only}
    for options in (writeless | {"--queue": queue}, writeless | {"--follow": follow, "--wait": wait}):
        if len(chosen := [name for name, given in options.items() if given]) > 1:
            raise InputError(f"{chosen[0]} does not go with {chosen[1]}")
    if (wait or broker) and not queue:
        raise InputError("--wait and --broker need --queue")
    with Target(Configuration.load(store=url, model=model, broker=broker), into) as target:
        enriching = Enriching(target, pairs(field))
        if dry_run:
            with progress_bar("Counting", target.count()) as progress:
                report = enriching.rehearse(progress)
            return _conclude(report, "to enrich", as_json, enriching.mapping())
        enriching.prepare(rewriting=not mapping_only)
        if mapping_only:
            note(f"{target.location} has this mapping now. Later indexes need it in their template.", "green")
            return print_json(enriching.mapping())
        note(_CAUTION)
        if queue:
            return _queue(target, enriching, follow=follow, wait=wait, as_json=as_json)
        with progress_bar("Enriching", None if follow else target.count()) as progress:
            report = enriching.follow(progress) if follow else enriching.run(progress)
        return _conclude(report, "enriched", as_json)


@commands.command()
def proxy(
    to: Annotated[str, typer.Option(metavar="URL", help="The cluster.")],
    index: Annotated[
        list[str],
        typer.Option(metavar="NAME", help="An index or alias to enrich writes to; * is a wildcard."),
    ],
    field: FieldOption = None,
    into: IntoOption = "gistrank",
    diversity: Annotated[
        float | None, typer.Option(min=0, max=1, help="Diversify their searches unasked, by this much.")
    ] = None,
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="0 for any free port.", show_default="9201")] = None,
    model: ModelOption = None,
) -> None:
    """Stand before your cluster: enrich writes, diversify searches, and pass on all else."""
    from gistrank.configuration import Configuration
    from gistrank.plugin.proxy import serve
    from gistrank.plugin.served import Served
    from gistrank.plugin.settings import ProxySettings

    names = [name for given in index for name in given.split(",")]
    served = Served(Configuration.load(model=model), names, into, pairs(field), diversity)
    limits = ProxySettings.load(host=host, port=port)
    serve(to, served, limits, lambda url: note(f"Serving {to} at {url}", "green"))


def _queue(target: "Target", enriching: "Enriching", *, follow: bool, wait: bool, as_json: bool) -> None:
    from gistrank.index import Index
    from gistrank.ingest.report import Report
    from gistrank.plugin.queued import submit
    from gistrank.workers.queue import Queue
    from gistrank.workers.records import Receipt

    receipt = Receipt(None, 0)

    def hand_over(batches: Iterator[list["Pointer"]], tell: "Progress") -> None:
        nonlocal receipt
        receipt = submit(queue, target.into, batches)
        if receipt.job:
            note(f"job {receipt.job}: {receipt.accepted:,} queued", "")
            queue.explain_delay()
        if not wait:
            tell(Report(indexed=receipt.accepted))

    with Index(target.settings) as index, Queue(index) as queue:
        queue.ping()
        with progress_bar("Queueing") as progress:
            enriching.follow(progress, hand_over) if follow else enriching.one_pass(hand_over, progress)
        if wait and receipt.job:
            enriching.report.include(await_job(queue, receipt.job, receipt.accepted))
    _conclude(enriching.report, "enriched" if wait else "queued", as_json, job=receipt.job)


def _conclude(report: "Report", verb: str, as_json: bool, mapping: object = None, **more: object) -> None:
    counts = {
        verb: report.indexed,
        "unchanged": report.unchanged,
        "deleted meanwhile": report.deleted,
        "still changing": report.superseded,
    }
    if as_json:
        record = {name.replace(" ", "_"): count for name, count in counts.items()} | more
        record |= {name: report.to_json()[name] for name in ("rejected", "unlisted")}
        print_json(record | ({"mapping": mapping} if mapping else {}))
    else:
        if mapping:
            print_json(mapping)
        counts["left without the field"] = report.refused
        out.print(", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "no documents")
    finish(report.done, report.refused)
