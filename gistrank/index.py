"""The one object that the command line, the HTTP service and the workers call."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from functools import partial
from typing import Any, Self, TypeVar

from gistrank.configuration import Configuration
from gistrank.documents import check_id, exported
from gistrank.encoders.loading import load_encoder
from gistrank.errors import GistrankError, InputError
from gistrank.ingest import backup, rebuilding, removal
from gistrank.ingest.accepting import AboveStored, Accepted, Input, accept_all, accept_delete, as_document
from gistrank.ingest.batching import side_by_side
from gistrank.ingest.parallel import Cores
from gistrank.ingest.pipeline import Enricher
from gistrank.ingest.report import Progress, Report
from gistrank.ingest.sync import Plan, SyncReport, planned
from gistrank.ingest.sync_files import SyncOptions
from gistrank.ingest.writer import Writer
from gistrank.records import Entry, Json, Outcome, PortalTag, Write
from gistrank.search.filing import filed
from gistrank.search.filters import Conditions
from gistrank.search.results import Completions, Page
from gistrank.search.searcher import Searcher
from gistrank.stores.protocol import NO_FILTERS, Generation, Store
from gistrank.stores.retrying import outlasts_reindex
from gistrank.vocabulary.editing import EditableVocabulary
from gistrank.vocabulary.report import Progress as Stages

log = logging.getLogger(__name__)

Tally = TypeVar("Tally", Report, SyncReport)
# Gives a function's result for each batch, in order, wherever it runs them.
Spread = Callable[[Callable[[list[Write]], list[Outcome]], list[list[Write]]], Iterable[list[Outcome]]]


class Index:
    """A tagged, searchable index in a SQLite file or at an OpenSearch URL. Threads may share one.

    Any setting can be given as a keyword. The first write makes the index.
    """

    def __init__(self, store: str | os.PathLike[str] | Configuration | None = None, **settings: Any) -> None:
        if isinstance(store, Configuration):
            self.settings = store.updated(**settings)
        else:
            self.settings = Configuration.load(store=store, **settings)
        self._open(self.settings)
        self.name, self.location, self.is_remote = self.store.name, self.store.location, self.store.is_remote

    def _open(self, settings: Configuration) -> None:
        writer = Writer(settings)
        self._vocabulary = EditableVocabulary(writer.store, writer.stored, settings, writer.retag)
        self._searcher: Searcher | None = None
        self._writer = writer

    def _follow_the_file(self) -> None:
        """Where another file has taken the place of the index's, all that was known of that is dropped."""
        if self._writer.store.was_replaced():
            self._writer.store.close()
            self._open(self.settings.updated(store=self.location))

    @property
    def writer(self) -> Writer:
        self._follow_the_file()
        return self._writer

    @property
    def store(self) -> Store:
        return self.writer.store

    @property
    def vocabulary(self) -> EditableVocabulary:
        self._follow_the_file()
        return self._vocabulary

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._searcher = None
        self.store.close()

    def exists(self) -> bool:
        return self.store.live() is not None

    def create(self) -> Generation:
        """Make the index, unless it exists, and record the settings that were given."""
        self.writer.apply([])
        return self.generation

    @property
    def generation(self) -> Generation:
        return self.writer.live()

    @property
    def searcher(self) -> Searcher:
        generation, settings, searcher = self.generation, self.writer.recorded.in_force(), self._searcher
        if not searcher or searcher.generation is not generation or searcher.settings is not settings:
            encoder = partial(load_encoder, generation.record.model, settings.device)
            searcher = self._searcher = Searcher(generation, encoder, self.vocabulary, settings)
        return searcher

    def settings_in_force(self) -> Configuration:
        """The settings, with the index's own where none was given."""
        return self.writer.recorded.in_force().updated(model=self.generation.record.model)

    def ingest(
        self, documents: Iterable[Input], progress: Progress | None = None, learning: Stages | None = None
    ) -> Report:
        """Enrich and store a stream of documents. On return they are durable and searchable.

        A bad document is listed in the report's `rejected`, and the others are stored. The tag model is
        then learned if it is due; `learning` watches that.
        """
        with closing(Cores(self.settings.processes)) as cores:
            report = self.writer.stream(accept_all(documents, self.settings), progress, cores=cores)
            return self._learned(report, learning, cores)

    def sync(
        self,
        *paths: str | os.PathLike[str],
        dry_run: bool = False,
        progress: Progress | None = None,
        **options: Any,
    ) -> SyncReport:
        """Make a source's documents what its files hold. `options` are the fields of `SyncOptions`."""
        with self.plan_sync(*paths, **options) as plan:
            plan.check()
            return plan.report() if dry_run else self.apply_sync(plan, progress)

    def plan_sync(self, *paths: str | os.PathLike[str], **options: Any) -> AbstractContextManager[Plan]:
        return planned(self.writer, paths, SyncOptions(**options))

    def apply_sync(
        self, plan: Plan, progress: Progress | None = None, learning: Stages | None = None
    ) -> SyncReport:
        with closing(Cores(self.settings.processes)) as cores:
            report = plan.apply(partial(self.writer.stream, progress=progress, cores=cores))
            return self._learned(report, learning, cores)

    def delete(
        self, *ids: str | int, version: int | None = None, filters: Conditions | None = None
    ) -> Report:
        """Delete documents by id, or all that pass `filters`.

        An unknown id is no error: its delete may have overtaken its write.
        """
        self.writer.live()
        return self._learned(self.writer.stream(self.deletes(*ids, version=version, filters=filters)))

    def deletes(
        self, *ids: str | int, version: int | None = None, filters: Conditions | None = None
    ) -> list[Accepted]:
        """What `delete` would write."""
        if filters is None:
            writes = [accept_delete(id_, version, self.settings) for id_ in ids]
            return [Accepted(write.id, write) for write in writes]
        if ids or version is not None:
            raise InputError("a delete by filter takes no ids and no version")
        found = removal.matching(self.writer, self.searcher.request("", filters=filters).filters)
        return list(removal.deletes(self.writer, found))

    def apply(self, writes: Sequence[Write], spread: Spread = map, ways: int = 1) -> list[Outcome]:
        """Apply accepted writes, in batches of which `spread` runs so many `ways` side by side, and say
        how each ended. On return all are durable and searchable."""
        writes = AboveStored(self.writer.clock_versions)(writes)
        places = list(side_by_side(writes, ways))
        batches = [[writes[place] for place in batch] for batch in places]
        outcomes: dict[int, Outcome] = {}
        for batch, ended in zip(
            places, spread(partial(self.writer.apply, refresh=False), batches), strict=True
        ):
            outcomes.update(zip(batch, ended, strict=True))
        self.writer.refresh()
        return [outcomes[place] for place in range(len(writes))]

    @outlasts_reindex
    def count(self) -> int:
        return self.writer.stored().match(None, NO_FILTERS, 0).total

    @outlasts_reindex
    def existing(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that a live document has."""
        return {id_ for id_, entry in self.writer.stored().get(ids).items() if entry.write.source}

    @outlasts_reindex
    def entry(self, id: str | int) -> Entry | None:
        """All that is stored for an id, a tombstone included."""
        key = check_id(id, self.settings)
        return self.writer.stored().get([key]).get(key)

    def entries(self) -> Iterator[Entry]:
        self.writer.live()
        return self.writer.scan()

    def get(self, id: str | int) -> Json | None:
        """A live document, as `export` gives it."""
        entry = self.entry(id)
        return self._exported(entry) if entry else None

    def export(self) -> Iterator[Json]:
        """Every live document as it came in, with its `id` and its `keyphrases`."""
        return filter(None, map(self._exported, self.writer.scan()))

    def classify(self, document: Input) -> list[PortalTag]:
        """The portal's tags for a document that is not stored, the likeliest first."""
        settings = self.settings_in_force()
        if isinstance(draft := as_document(document, settings), InputError):
            raise draft
        if isinstance(made := Enricher(settings).enrich([draft])[0], InputError):
            raise made
        entry = filed(Write("", 0, False, None), draft, made, "")
        return self.vocabulary.classify(draft, entry.enrichment or made)

    @outlasts_reindex
    def search(self, query: str, **options: Any) -> Page:
        """`options` are `tags`, `filters`, `since`, `until` and the fields of `SearchRequest`."""
        searcher = self.searcher
        return searcher.search(searcher.request(query, **options))

    @outlasts_reindex
    def related(self, id: str | int, top: int = 10, **options: Any) -> Page:
        """The documents most like this one."""
        return self.searcher.related(check_id(id, self.settings), top, **options)

    @outlasts_reindex
    def suggest(self, typed: str, top: int = 10, **narrowing: Any) -> Completions:
        """Tags and titles for what is typed so far, within any `tags`, `filters`, `since` and `until`."""
        return self.searcher.suggest(typed, top, **narrowing)

    @outlasts_reindex
    def searching(self, work: Callable[[Searcher], Json]) -> Json:
        """Several searches that must see one generation, such as those of a comparison."""
        return work(self.searcher)

    def reindex(
        self,
        *,
        model: str | None = None,
        source: str | None = None,
        fields: Mapping[str, str] | None = None,
        force: bool = False,
        progress: Progress | None = None,
    ) -> Report:
        """Enrich every document again, under `model` if given; or take in the index at `source`.

        `force` upgrades an index of format 1 even where it was made under other settings than these.
        """
        if source is None:
            if fields:
                raise InputError("--field goes with --from")
            return self._learned(
                rebuilding.reindex(self.writer, model or self.settings.model, force, progress)
            )
        if model:
            raise InputError("to take in an index under another model, give `model` to Index()")
        return self._learned(
            rebuilding.take_in(self.writer, os.fspath(source), fields or {}, force, progress)
        )

    def backup(self, path: str | os.PathLike[str], progress: Progress | None = None) -> int:
        """Copy the whole index into a file, while writes go on. Returns the number of documents."""
        return backup.back_up(self.store, os.fspath(path), progress)

    def restore(self, path: str | os.PathLike[str], progress: Progress | None = None) -> int:
        """Make this index, which must not exist, from a backup. Returns the number of documents."""
        documents = backup.restore(os.fspath(path), self.store, progress)
        self.vocabulary.retag_stragglers()  # the backup may have been made while a new model took over
        return documents

    def _learned(self, report: Tally, progress: Stages | None = None, cores: Cores | None = None) -> Tally:
        """The writes are stored whatever happens here, so a failure must not hide their report."""
        try:
            learned = self.vocabulary.learn_if_due(progress, partial(self.writer.retag, cores=cores))
        except GistrankError as error:
            log.warning("The writes are stored, but the portal's tags are not up to date: %s", error)
            return report
        for note in learned.notes if learned else ():
            log.warning("%s", note)
        return report

    def _exported(self, entry: Entry) -> Json | None:
        if not entry.enrichment or not entry.write.source:
            return None
        shown = self.vocabulary.keyphrases(entry.enrichment.keyphrases, entry.enrichment.lang)
        return exported(
            entry.write.source,
            [keyphrase.to_json() for keyphrase in shown],
            [tag._asdict() for tag in self.vocabulary.portal_tags(entry)],
        )
