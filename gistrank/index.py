"""The one object that the command line, the HTTP service and the workers call."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from gistrank.documents import check_id, exported
from gistrank.encoders.loading import load_encoder
from gistrank.errors import InputError
from gistrank.ingest import rebuilding
from gistrank.ingest.accepting import Accepted, Input, accept_all, accept_delete
from gistrank.ingest.report import Progress, Report
from gistrank.ingest.writer import Writer, following
from gistrank.records import Entry, Json, Outcome, Write
from gistrank.search.filters import Conditions, store_filters
from gistrank.search.request import SearchRequest
from gistrank.search.results import Page
from gistrank.search.searcher import Searcher
from gistrank.settings import Settings
from gistrank.stores.protocol import Generation
from gistrank.vocabulary.editing import EditableVocabulary


class Index:
    """A tagged, searchable index in a SQLite file or at an OpenSearch URL. Threads may share one.

    `settings` are those of `gistrank.settings.Settings`, such as `model`. The first write makes the index.
    """

    def __init__(self, store: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        given = {name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in settings.items()}
        self.settings = Settings.load(store=store and os.fspath(store), **given)
        self.writer = Writer(self.settings)
        self.store = self.writer.store
        retag = partial(following, partial(rebuilding.retag, self.writer))
        self.vocabulary = EditableVocabulary(self.store, self.writer.stored, retag)
        self._searcher: Searcher | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._searcher = None
        self.store.close()

    def create(self) -> Generation:
        """Make the index, unless it exists."""
        return self.writer.live(create=True)

    @property
    def generation(self) -> Generation:
        return self.writer.live()

    @property
    def searcher(self) -> Searcher:
        generation, searcher = self.generation, self._searcher
        if not searcher or searcher.generation is not generation:
            encoder = partial(load_encoder, generation.record.model)
            searcher = self._searcher = Searcher(generation, encoder, self.vocabulary)
        return searcher

    def ingest(self, documents: Iterable[Input], progress: Progress | None = None) -> Report:
        """Enrich and store a stream of documents. On return they are durable and searchable.

        A bad document is listed in the report's `rejected`, and the others are stored.
        """
        return self.writer.stream(accept_all(documents, self.settings), progress)

    def delete(self, *ids: str | int, version: int | None = None) -> Report:
        """Delete documents. An unknown id is no error: its delete may have overtaken its write."""
        self.writer.live()
        writes = [accept_delete(id_, version, self.settings) for id_ in ids]
        return self.writer.stream(Accepted(write.id, write) for write in writes)

    def apply(self, writes: Sequence[Write], *, refresh: bool = True) -> list[Outcome]:
        """Apply accepted writes in this thread, and say how each ended. Safe to repeat."""
        return self.writer.apply(writes, refresh=refresh)

    def entry(self, id: str | int) -> Entry | None:
        """All that is stored for an id, a tombstone included."""
        key = check_id(id, self.settings)
        return following(lambda: self.writer.stored().get([key])).get(key)

    def get(self, id: str | int) -> Json | None:
        """A live document, as `export` gives it."""
        entry = self.entry(id)
        return self._exported(entry) if entry else None

    def export(self) -> Iterator[Json]:
        """Every live document as it came in, with its `id` and its `keyphrases`."""
        return filter(None, map(self._exported, self.writer.stored().scan()))

    def search(
        self,
        query: str,
        *,
        tags: Iterable[str] = (),
        filters: Conditions = (),
        since: object = None,
        until: object = None,
        **options: Any,
    ) -> Page:
        """`options` are the fields of `SearchRequest`, such as `mode`, `diversity`, `top` and `page`."""

        def attempt() -> Page:
            narrowed = store_filters(self.vocabulary, tags or (), filters or (), since, until)
            return self.searcher.search(SearchRequest(query, filters=narrowed, **options))

        return following(attempt)

    def related(self, id: str | int, top: int = 10) -> Page:
        """The documents most like this one."""
        return following(lambda: self.searcher.related(check_id(id, self.settings), top))

    def reindex(
        self, *, model: str | None = None, source: str | None = None, progress: Progress | None = None
    ) -> Report:
        """Enrich every document again, under `model` if given; or take in the index at `source`."""
        if source is None:
            return rebuilding.reindex(self.writer, model or self.settings.model, progress)
        if model:
            raise InputError("to take in an index under another model, give `model` to Index()")
        return rebuilding.take_in(self.writer, os.fspath(source), progress)

    def _exported(self, entry: Entry) -> Json | None:
        if not entry.enrichment or not entry.write.source:
            return None
        shown = self.vocabulary.keyphrases(entry.enrichment.keyphrases, entry.enrichment.lang)
        return exported(entry.write.source, [keyphrase.to_json() for keyphrase in shown])
