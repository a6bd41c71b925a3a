"""A store with its model and settings: checks that they fit, and applies writes, a stream on every core."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from gistrank.configuration import Configuration
from gistrank.encoders.loading import canonical_model, load_encoder, pinned_revision
from gistrank.errors import MismatchError, NotFoundError, StaleGenerationError
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.batching import Batch, feed
from gistrank.ingest.entries import apply_writes
from gistrank.ingest.parallel import ordered_map
from gistrank.ingest.pipeline import Enricher
from gistrank.ingest.recorded_settings import RecordedSettings
from gistrank.ingest.report import Progress, Report
from gistrank.records import Outcome, Rejection, Write
from gistrank.stores.opening import open_store
from gistrank.stores.protocol import FORMAT_VERSION, Generation, IndexRecord
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.analysis import ANALYSIS_VERSION
from gistrank.vocabulary.tagger import Tagger


class Writer:
    def __init__(self, settings: Configuration) -> None:
        self.settings, self.store = settings, open_store(settings)
        self.recorded = RecordedSettings(self.store, settings)
        self.tagger = Tagger(self.store, settings)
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
        generation = self.store.live() or (
            self.store.create(self.new_record(1, self._asked_model)) if create else self.stored()
        )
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
        return apply_writes(generation, enricher, self.tagger, writes, refresh=refresh)

    @outlasts_reindex
    def refresh(self, into: int | None = None) -> None:
        self._target(into).refresh()

    def stream(
        self,
        items: Iterable[Accepted | Rejection],
        progress: Progress | None = None,
        *,
        into: int | None = None,
    ) -> Report:
        report = Report()

        def consume(batches: Iterator[Batch]) -> None:
            for part in ordered_map(partial(self._apply_batch, into=into), batches, self.settings.processes):
                report.include(part)
                if progress:
                    progress(part)

        feed(items, consume)
        if report.done or not report.rejected:  # a mistyped path must leave no empty index behind
            self.apply([], into=into)
            self.refresh(into)
        return report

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


@cache
def _writer_of_this_process(given: bytes) -> Writer:
    return Writer(Configuration(**dict(pickle.loads(given))))
