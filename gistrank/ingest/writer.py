"""A store with its model: checks that they fit, and applies writes, on every core for a stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

from gistrank.encoders.loading import canonical_model, load_encoder
from gistrank.errors import MismatchError, NotFoundError, StaleGenerationError
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.batching import Batch, feed
from gistrank.ingest.entries import apply_writes
from gistrank.ingest.parallel import ordered_map
from gistrank.ingest.pipeline import Enricher
from gistrank.ingest.report import Progress, Report
from gistrank.records import Outcome, Rejection, Write
from gistrank.settings import Settings
from gistrank.stores.opening import open_store
from gistrank.stores.protocol import Generation, IndexRecord
from gistrank.text.analysis import ANALYSIS_VERSION
from gistrank.vocabulary.listed import ListedTags
from gistrank.vocabulary.view import Vocabulary

Result = TypeVar("Result")

_enricher = lru_cache(2)(Enricher)


def new_record(generation: int, model: str | None) -> IndexRecord:
    encoder = load_encoder(model)
    return IndexRecord(generation, encoder.name, encoder.dimension, ANALYSIS_VERSION)


def following(call: Callable[[], Result]) -> Result:
    """Call again if a reindex replaced the generation meanwhile."""
    try:
        return call()
    except StaleGenerationError:
        return call()


class Writer:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, open_store(settings)
        self._asked_model = settings.model and canonical_model(settings.model)
        self._vocabulary = Vocabulary(self.store, self.stored)
        self._listed = ListedTags([])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a writer of its own for the same store, and follows the index's model."""
        store = self.settings.store if "://" in self.settings.store else self.store.location
        return _writer_of_this_process, (self.settings.model_copy(update={"store": store, "model": None}),)

    def stored(self) -> Generation:
        """The live generation, whatever its model and analysis."""
        if generation := self.store.live():
            return generation
        raise NotFoundError(f"there is no index at {self.store.location}; `gistrank ingest` makes one")

    def live(self, *, create: bool = False) -> Generation:
        """The live generation, fit for use. The model is checked once: a reindex may change it."""
        generation = self.store.live() or (
            self.store.create(new_record(1, self._asked_model)) if create else self.stored()
        )
        record, where = generation.record, self.store.location
        if self._asked_model and self._asked_model != record.model:
            raise MismatchError(
                f"{where} was made with the model {record.model}, not {self._asked_model}; "
                f"leave --model out, or change it with `gistrank reindex --model {self._asked_model}`"
            )
        if record.analysis != ANALYSIS_VERSION:
            raise MismatchError(
                f"{where} has text analysis {record.analysis}, and this gistrank has {ANALYSIS_VERSION}; "
                "run `gistrank reindex`"
            )
        self._asked_model = None
        return generation

    def listed(self) -> ListedTags:
        names = self._vocabulary.grouping().rules.listed
        if names is not self._listed.names:
            self._listed = ListedTags(names)
        return self._listed

    def apply(
        self, writes: Sequence[Write], *, refresh: bool = True, into: int | None = None
    ) -> list[Outcome]:
        """Write to the live generation, or to the one numbered `into`."""

        def attempt() -> list[Outcome]:
            generation = self._target(into)
            enricher = _enricher(generation.record.model)
            return apply_writes(generation, enricher, self.listed(), writes, refresh=refresh)

        return following(attempt)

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
            following(lambda: self._target(into).refresh())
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
def _writer_of_this_process(settings: Settings) -> Writer:
    return Writer(settings)
