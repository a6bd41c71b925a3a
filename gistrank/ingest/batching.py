"""Batches from a stream that may be fast or slow."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from gistrank.ingest.accepting import Accepted
from gistrank.records import Rejection, Write

# A second or two of the default model's work: little enough to share, and enough to pay for a commit.
BATCH_DOCUMENTS = 64
BATCH_CHARACTERS = 256_000
_FIRST_BATCH = 8  # documents; each later batch may have twice as many
WAIT_SECONDS = 0.5  # for a slow stream to fill a batch

Batch = list[Accepted | Rejection]


def characters(write: Write) -> int:
    return sum(len(value) for value in (write.source or {}).values() if isinstance(value, str))


def side_by_side(writes: Sequence[Write], ways: int) -> Iterator[list[int]]:
    """Batches of places in `writes` that can run at once: an id's writes stay in one, in their order."""
    most = min(BATCH_DOCUMENTS, max(-(-len(writes) // ways), BATCH_DOCUMENTS // 8))
    batch: list[int] = []
    size = 0
    by_id = sorted(range(len(writes)), key=lambda place: writes[place].id)
    for _, places in groupby(by_id, key=lambda place: writes[place].id):
        if len(batch) >= most or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        for place in places:
            batch.append(place)
            size += characters(writes[place])
    if batch:
        yield batch


def feed(
    items: Iterable[Accepted | Rejection],
    consume: Callable[[Iterator[Batch]], None],
    interrupted: threading.Event | None = None,
) -> None:
    """Run `consume` on the items in batches, in bounded memory. While the stream is idle it gets empty ones.

    The items are read in the calling thread, since they may come from a cursor that belongs to it;
    `consume` runs in another. If reading fails, what was read is consumed first. Ctrl-C sets
    `interrupted`, for a `consume` that may be waiting.
    """
    waiting: queue.Queue[Accepted | Rejection | None] = queue.Queue(BATCH_DOCUMENTS)
    errors: list[BaseException] = []
    interrupted, ended = interrupted or threading.Event(), threading.Event()

    def run() -> None:
        try:
            consume(_batches(waiting, interrupted))
        except BaseException as error:
            errors.append(error)
        ended.set()

    def put(item: Accepted | Rejection | None) -> bool:
        while not ended.is_set():
            with suppress(queue.Full):
                waiting.put(item, timeout=WAIT_SECONDS)
                return True
        return False

    def finish() -> None:
        put(None)
        ended.wait()

    threading.Thread(target=run, name="gistrank-ingest", daemon=True).start()
    try:
        try:
            for item in items:
                if not put(item):
                    break
        except Exception:
            finish()
            raise
        finish()
    except BaseException as error:
        if not isinstance(error, Exception):  # Ctrl-C, or an exit from a signal's handler
            interrupted.set()
            finish()  # Python would abort if it ended under a thread that is still in the encoder
        raise
    if errors:
        raise errors[0]


def _batches(
    waiting: queue.Queue[Accepted | Rejection | None], interrupted: threading.Event
) -> Iterator[Batch]:
    """The first ones are small, since one core works alone until they have shown how long the work takes."""
    most = _FIRST_BATCH // 2
    while not interrupted.is_set():
        batch: Batch = []
        size, deadline, most = 0, time.monotonic() + WAIT_SECONDS, min(2 * most, BATCH_DOCUMENTS)
        with suppress(queue.Empty):
            while len(batch) < most and size < BATCH_CHARACTERS:
                item = waiting.get(timeout=max(deadline - time.monotonic(), 0))
                if item is None:
                    yield batch
                    return
                batch.append(item)
                size += characters(item.write) if isinstance(item, Accepted) else 0
        yield batch
