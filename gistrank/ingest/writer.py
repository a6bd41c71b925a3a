"""A store with its model and settings: checks that they fit, and applies writes, a stream on every core."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from gistrank.configuration import Configuration
from gistrank.encoders.loading import canonical_model, load_encoder, pinned_revision
from gistrank.errors import MismatchError, NotFoundError, StaleGenerationError, StoreError
from gistrank.ingest.accepting import AboveStored, Accepted
from gistrank.ingest.batching import Batch, feed
from gistrank.ingest.entries import apply_writes
from gistrank.ingest.parallel import Cores, ordered_map
from gistrank.ingest.pipeline import Enricher
from gistrank.ingest.recorded_settings import RecordedSettings
from gistrank.ingest.report import Progress, Report
from gistrank.ingest.seen import Seen
from gistrank.records import Entry, Outcome, Rejection, Write
from gistrank.stores.opening import open_store
from gistrank.stores.protocol import FORMAT_VERSION, Generation, IndexRecord
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.analysis import ANALYSIS_VERSION
from gistrank.vocabulary.retagging import mend
from gistrank.vocabulary.tagger import Tagger

B = TypeVar("B", bound=Sized)
R = TypeVar("R")


class Writer:
    lets_go = False  # of the file between batches: an idle process must not keep its log alive

    def __init__(self, settings: Configuration) -> None:
        self.settings, self.store = settings, open_store(settings)
        self.recorded = RecordedSettings(self.store, settings)
        self.tagger = Tagger(self.store)
        self._asked_model = settings.model and canonical_model(settings.model)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a writer of its own for the same store."""
        store = self.settings.store if self.store.is_remote else self.store.location
        open_points = {"model": self._asked_model, **self.recorded.unrecorded}
        settings = self.settings.as_recorded().updated(store=store, **open_points)
        return _writer_of_this_process, (pickle.dumps(sorted(settings.given().items())),)

    def new_record(self, generation: int, model: str | None) -> IndexRecord:
        encoder = load_encoder(model, self.settings.device)
        return IndexRecord(
            generation,
            encoder.name,
            encoder.dimension,
            ANALYSIS_VERSION,
            revision=pinned_revision(encoder.name),
            chance_similarity=encoder.chance_similarity,
        )

    def stored(self) -> Generation:
        """The live generation, whatever its format, model and analysis."""
        if generation := self.store.live():
            return generation
        raise NotFoundError(f"there is no index at {self.store.location}; `gistrank ingest` makes one")

    def live(self, *, create: bool = False) -> Generation:
        """The live generation, fit for use. The model is checked once: a reindex may change it."""
        generation = self.store.live() or (self._first() if create else self.stored())
        record, where = generation.record, self.store.location
        if self._asked_model and self._asked_model != record.model:
            raise MismatchError(
                f"{where} was made with the model {record.model}, not {self._asked_model}; "
                f"leave --model out, or change it with `gistrank reindex --model {self._asked_model}`"
            )
        current = (FORMAT_VERSION, ANALYSIS_VERSION, pinned_revision(record.model))
        if (record.format, record.analysis, record.revision) != current:
            raise MismatchError(f"{where} was made by another version of gistrank; run `gistrank reindex`")
        self._asked_model = None
        return generation

    def signature(self) -> str:
        """Of the settings in force. A change means that unchanged documents are enriched again."""
        return Enricher(self.recorded.in_force()).signature

    @outlasts_reindex
    def apply(
        self, writes: Sequence[Write], *, refresh: bool = True, into: int | None = None
    ) -> list[Outcome]:
        """Write to the live generation, or to the one numbered `into`."""
        generation = self._target(into)
        enricher = Enricher(self.recorded.record().updated(model=generation.record.model))
        outcomes = apply_writes(generation, enricher, self.tagger, writes, refresh=refresh)
        deletes = [write for write, ended in zip(writes, outcomes, strict=True) if ended.status == "deleted"]
        # A reindex that is killed just after its switch must not show a deleted document again.
        for other in self.store.generations() if deletes and into is None else ():
            if other.record.generation > generation.record.generation:
                with suppress(StaleGenerationError):
                    other.write([Entry(write) for write in deletes])
        if self.lets_go:
            self.store.close()
        return outcomes

    @outlasts_reindex
    def clock_versions(self, ids: list[str]) -> dict[str, int]:
        return generation.clock_versions(ids) if (generation := self.store.live()) else {}

    def scan(self) -> Iterator[Entry]:
        """Every entry once, also where a reindex ends meanwhile."""
        with closing(Seen()) as seen:
            while True:
                with suppress(StaleGenerationError):
                    yield from (one for one in self.stored().scan() if seen.earlier(one.write.id) is None)
                    return

    @outlasts_reindex
    def refresh(self, into: int | None = None) -> None:
        self._target(into).refresh()

    def stream(
        self,
        items: Iterable[Accepted | Rejection],
        progress: Progress | None = None,
        *,
        into: int | None = None,
        copied: bool = False,
        cores: Cores | None = None,
    ) -> Report:
        """Apply writes that were just accepted; or, if `copied`, that keep the versions of another index."""
        report, above_stored = Report(), AboveStored(self.clock_versions)

        def versioned(batch: Batch) -> Batch:
            writes = iter(above_stored([item.write for item in batch if isinstance(item, Accepted)]))
            return [
                replace(item, write=next(writes)) if isinstance(item, Accepted) else item for item in batch
            ]

        def consume(batches: Iterator[Batch]) -> None:
            batches = batches if copied else map(versioned, batches)
            for part in self._spread(partial(self._apply_batch, into=into), batches, cores):
                report.include(part)
                if progress:
                    progress(part)

        feed(items, consume)
        if report.done or not report.rejected:  # a mistyped path must leave no empty index behind
            self.apply([], into=into)
            self.refresh(into)
        return report

    def retag(self, number: int, batches: Iterable[list[str]], cores: Cores | None = None) -> Iterator[int]:
        """How many of each batch of ids, in the generation of that number, needed new tags and got them."""
        return self._spread(partial(self._retag_batch, number), batches, cores)

    def _spread(self, work: Callable[[B], R], batches: Iterable[B], cores: Cores | None) -> Iterator[R]:
        return cores.map(work, batches) if cores else ordered_map(work, batches, self.settings.processes)

    def _retag_batch(self, number: int, ids: list[str]) -> int:
        return mend(self._target(number), self.tagger, ids)

    def _first(self) -> Generation:
        if any(begun.record.generation > 1 for begun in self.store.generations()) and not self.store.live():
            raise StoreError(
                f"a restore to {self.store.location} has not ended; wait for it, or run it again"
            )
        return self.store.create(self.new_record(1, self._asked_model))

    def _apply_batch(self, batch: Batch, into: int | None) -> Report:
        report = Report()
        writes = [item.write for item in batch if isinstance(item, Accepted)]
        outcomes = iter(self.apply(writes, refresh=False, into=into) if writes else [])
        for item in batch:
            if isinstance(item, Accepted):
                report.add(item.origin, next(outcomes))
            else:
                report.rejected.append(item)
        return report

    def _target(self, number: int | None) -> Generation:
        if number is None:
            return self.live(create=True)
        for generation in self.store.generations():
            if generation.record.generation == number:
                return generation
        raise StaleGenerationError(f"another reindex of {self.store.location} took over from this one")


_writers: dict[bytes, Writer] = {}


def _writer_of_this_process(given: bytes) -> Writer:
    writer = _writers.get(given)
    if not writer or writer.store.was_replaced():
        writer = _writers[given] = Writer(Configuration(**dict(pickle.loads(given))))
        writer.lets_go = not writer.store.is_remote
    return writer
