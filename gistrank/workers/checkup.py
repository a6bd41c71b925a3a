"""The checks of `gistrank doctor`. None of them makes or changes an index."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.loading import load_encoder
from gistrank.errors import GistrankError
from gistrank.index import Index
from gistrank.ingest.pipeline import Enricher
from gistrank.stores.protocol import NO_FILTERS
from gistrank.workers.broker import USABLE_MEMORY, Broker, evicts, forgets
from gistrank.workers.queue import Queue

Finding = tuple[str, bool, str]  # the check's name, whether it passed, and what it found


def checks(index: Index) -> Iterator[Finding]:
    for name, check in (("store", _store), ("model", _model), ("broker", _queue)):
        yield from _guarded(name, check, index)


def _guarded(name: str, check: Callable[[Index], Iterable[Finding]], index: Index) -> Iterator[Finding]:
    try:
        yield from check(index)
    except GistrankError as error:
        yield name, False, str(error)


def _store(index: Index) -> Iterator[Finding]:
    yield from index.store.health()
    yield from _guarded("index", _index, index)


def _index(index: Index) -> Iterator[Finding]:
    if not index.store.live():
        yield "index", True, f"none yet at {index.store.location}; `gistrank ingest` makes one"
        return
    live = index.generation
    documents = live.match(None, NO_FILTERS, 0).total
    counted = f"{documents:,} document{'s' * (documents != 1)}"
    yield "index", True, f"{index.store.location}: {counted}, model {live.record.model}"
    for other in index.store.generations():
        if other.record != live.record:
            model = max(other.record, live.record, key=lambda record: record.generation).model
            way_out = f"unless it is running, run `gistrank reindex --model {model}` to finish it"
            yield "reindex", False, f"one is unfinished; {way_out}"


def _model(index: Index) -> Iterator[Finding]:
    live = None
    with suppress(GistrankError):  # the store's own check tells of it
        live = index.store.live()
    model = live.record.model if live else index.settings.model
    Enricher(index.writer.recorded.in_force() if live else index.settings)
    encoder = load_encoder(model, index.settings.device)
    dimension = embed_texts(encoder, ["check"]).shape[1]
    if live and dimension != live.record.dimension:
        found = f"{encoder.name} gives {dimension} dimensions, and the index holds {live.record.dimension}"
        yield "model", False, f"{found}; run `gistrank reindex`"
    else:
        yield "model", True, f"{encoder.name}, {dimension} dimensions"


def _queue(index: Index) -> Iterator[Finding]:
    """With no broker named, the local Redis counts only if it holds a queue of this index."""
    named = "broker" in index.settings.model_fields_set
    with Queue(index) as queue:
        try:
            status = queue.status()
        except GistrankError:
            if named:
                raise
            status = None
        if not status or not (named or status.jobs or status.workers or status.failed):
            yield "broker", True, "none in use; only `ingest --queue` needs one"
            return
        yield from _broker(queue.ledger.broker)
    troubles = [f"{worker.id} is waiting: {worker.trouble}" for worker in status.workers if worker.trouble]
    if status.workers:
        processes = sum(worker.processes for worker in status.workers)
        running = f"{len(status.workers)} running, concurrency {processes}"
        yield "workers", not troubles, "; ".join(troubles) or running
    else:
        yield "workers", not (named or status.backlog), "none is running; start `gistrank worker`"
    share = status.bytes / status.max_bytes
    yield "backlog", share < 0.9, f"{status.backlog:,} documents, {share:.0%} of GISTRANK_MAX_BACKLOG_BYTES"
    failed = f"{status.failed:,}; see `gistrank status`, then `gistrank retry`"
    yield "failed documents", not status.failed, failed if status.failed else "none"


def _broker(broker: Broker) -> Iterator[Finding]:
    info, fsync = broker.info(), broker.fsync_policy()
    yield "broker", True, broker.location
    if not info:
        yield "durability", True, "not checked, as this user may not run INFO"
        return
    if fault := forgets(info):
        yield "durability", False, fault
    elif fsync in ("always", None):
        yield "durability", True, f"appendonly is on, appendfsync is {fsync or 'not shown'}"
    else:
        yield "durability", False, f"appendfsync is {fsync}, so a power cut loses documents; set it to always"
    fault = evicts(info)
    yield "eviction", not fault, fault or f"maxmemory-policy is {info['maxmemory_policy']}"
    used, limit = info["used_memory"], info.get("maxmemory")
    of_limit = f" of {limit / 2**20:,.0f} MB; senders wait from {USABLE_MEMORY:.0%}" if limit else " MB"
    yield "memory", not limit or used < USABLE_MEMORY * limit, f"{used / 2**20:,.0f}{of_limit}"
