"""Enrichment in place by the workers. The ledger holds where each document is, and never its source."""

from collections.abc import Iterator, Sequence

from gistrank.errors import ForeignIndexError
from gistrank.index import Index
from gistrank.ingest.accepting import Accepted
from gistrank.plugin.rewriting import Pointer, rewrite
from gistrank.plugin.target import Target
from gistrank.records import Outcome, Write
from gistrank.workers.process import Flag, Work
from gistrank.workers.queue import Queue
from gistrank.workers.records import Receipt


def submit(queue: Queue, into: str, batches: Iterator[list[Pointer]]) -> Receipt:
    """Queue the documents as one job."""
    return queue.stream(
        Accepted(
            one.index, Write(one.id, 0, False, {"into": into, "index": one.index, "routing": one.routing})
        )
        for batch in batches
        for one in batch
    )


class EitherWork(Work):
    """Serves an index of gistrank's own, or enriches someone else's in place."""

    def __init__(self) -> None:
        super().__init__()
        self._foreign = Flag()  # for good: while its owner makes it anew, no worker may take its name

    def prepare(self, index: Index) -> None:
        try:
            if not self._foreign:
                super().prepare(index)
        except ForeignIndexError:
            self._foreign.set()

    def apply(self, index: Index, writes: Sequence[Write]) -> list[Outcome]:
        if not self._foreign:
            return super().apply(index, writes)
        outcomes = [Outcome(write.id, "failed", f"{index.location} takes only `enrich`") for write in writes]
        pointers: dict[str, dict[int, Pointer]] = {}
        for place, write in enumerate(writes):
            if write.source and "id" not in write.source:  # as every document's source has
                pointer = Pointer(write.source["index"], write.id, write.source["routing"])
                pointers.setdefault(write.source["into"], {})[place] = pointer
        for into, own in pointers.items():
            for place, outcome in zip(own, rewrite(index.settings, into, list(own.values())), strict=True):
                outcomes[place] = outcome
        return outcomes

    def is_learning_due(self, index: Index, unrefreshed: bool) -> bool:
        return not self._foreign and super().is_learning_due(index, unrefreshed)

    def refresh(self, index: Index) -> None:
        if not self._foreign:
            return super().refresh(index)
        with Target(index.settings) as target:
            return target.refresh()
