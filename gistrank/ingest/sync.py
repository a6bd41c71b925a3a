"""Make a source's documents in the index what its files hold.

The files are read and compared first, and only then is anything written. So a dry run tells the truth,
a refusal changes nothing, and a run that is killed is mended by the next.
"""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import PurePosixPath
from typing import IO, Literal

from gistrank.documents import content_hash
from gistrank.errors import InputError
from gistrank.ingest.accepting import Accepted
from gistrank.ingest.removal import deletes, stored_writes
from gistrank.ingest.report import Report
from gistrank.ingest.sync_files import Found, Note, Survey, SyncOptions
from gistrank.ingest.writer import Writer
from gistrank.records import Json, Rejection, Write
from gistrank.stores.retrying import outlasts_reindex

Fate = Literal["new", "changed", "unchanged", "removed", "kept"]


@dataclass(slots=True)
class SyncReport:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    kept: int = 0  # not found, but their file could not be read, or they have only aged out of a feed
    rejected: list[Rejection] = field(default_factory=list)
    skipped: list[Rejection] = field(default_factory=list)  # files that are no documents, and drafts

    @property
    def done(self) -> int:
        return self.new + self.changed + self.unchanged + self.removed

    def to_json(self) -> Json:
        return asdict(self)


@contextmanager
def planned(
    writer: Writer, paths: Sequence[str | os.PathLike[str]], options: SyncOptions
) -> Iterator["Plan"]:
    if not paths:
        raise InputError("sync needs a file or a folder")
    with tempfile.TemporaryFile() as spool:
        yield Plan(writer, [os.fspath(path) for path in paths], options, spool)


class Plan:
    """What a sync would do. Making it writes nothing."""

    def __init__(self, writer: Writer, paths: list[str], options: SyncOptions, spool: IO[bytes]) -> None:
        self._writer, self._force = writer, options.force
        self._stored = _notes(writer, {options.source_of(path) for path in paths})
        self._survey = Survey(self._stored, options, writer.settings, writer.signature(), spool)
        for path in paths:
            self._survey.add(path)
        self.fates: dict[str, Fate] = dict.fromkeys(self._survey.found, "unchanged")
        self._rejected = self._survey.rejected
        self._due: list[Found] = []
        self._compare([found for found in self._survey.found.values() if found.place is not None])
        self._settle_absent()

    def report(self) -> SyncReport:
        counts: dict[str, int] = {str(fate): count for fate, count in Counter(self.fates.values()).items()}
        return SyncReport(**counts, rejected=list(self._rejected), skipped=self._survey.skipped)

    def removed(self) -> list[str]:
        return sorted(id_ for id_, fate in self.fates.items() if fate == "removed")

    def check(self) -> None:
        """A wrong path, an unmounted disk or a failed build must not empty the index."""
        sizes = Counter(note.source for note in self._stored.values())
        for source, count in Counter(self._stored[id_].source for id_ in self.removed()).items():
            if 2 * count > sizes[source] and not self._force:
                raise InputError(
                    f"sync would remove {count:,} of the {sizes[source]:,} documents of {source!r}, "
                    "so it changed nothing; if that is meant, give --force"
                )

    def steps(self) -> list[Iterator[Accepted]]:
        """The writes, then the deletes: a renamed page takes its enrichment from its old entry."""
        removed = self.removed()
        return ([self._writes()] if self._due else []) + ([deletes(self._writer, removed)] if removed else [])

    def apply(self, stream: Callable[[Iterable[Accepted]], Report]) -> SyncReport:
        self.check()
        for step in self.steps():
            report = stream(step)
            for failure in report.rejected + report.conflicts:
                self.fates.pop(failure.id or "", None)
                self._rejected.append(failure)
        return self.report()

    def _writes(self) -> Iterator[Accepted]:
        twins = {note.content: id_ for id_, note in self._stored.items()}
        for found in self._due:
            yield Accepted(found.origin, replace(self._write(found), like=twins.get(found.note.content)))

    def _write(self, found: Found) -> Write:
        assert found.place is not None
        return self._survey.write_at(found.place)

    def _compare(self, differing: list[Found]) -> None:
        """Their notes differ from the stored ones, which a touched file or another setting also causes."""
        ids = [found.note.id for found in differing]
        for found, old in zip(differing, stored_writes(self._writer, ids), strict=True):
            write = self._write(found)
            is_same = old and old.source and content_hash(old.source) == content_hash(write.source or {})
            if old and not is_same and (cause := self._obstacle(write, old)):
                del self.fates[write.id]
                self._rejected.append(Rejection(found.origin, cause, write.id))
                continue
            self.fates[write.id] = "unchanged" if is_same else "changed" if old and old.source else "new"
            self._due.append(found)

    def _obstacle(self, write: Write, old: Write) -> str | None:
        if old.source and old.synced and write.id not in self._stored and not self._force:
            owner = Note.read(old.synced).source
            return f"the id {write.id!r:.80} belongs to the source {owner!r}; --force takes it over"
        if write.sender_versioned and old.sender_versioned and write.version <= old.version:
            return f"version {old.version} is stored already, with other content; give a higher version"
        return None

    def _settle_absent(self) -> None:
        survey = self._survey
        failed = {rejection.id for rejection in self._rejected}
        # A feed that was renamed is known by the items that it still has.
        feeds = {
            (old.source, old.file): found.note
            for id_, found in survey.found.items()
            if (old := self._stored.get(id_)) and old.kind == found.note.kind == "feed item"
        }
        moved = {}
        for id_, note in self._stored.items():
            if id_ in survey.found:
                continue
            file, path = (note.source, note.file), PurePosixPath(note.file)
            is_unread = any((note.source, str(part)) in survey.unread for part in (path, *path.parents))
            has_aged = note.kind == "feed item" and (file in survey.files or file in feeds)
            self.fates[id_] = "kept" if is_unread or has_aged or id_ in failed else "removed"
            if has_aged and file not in survey.files:
                moved[id_] = note._replace(source=feeds[file].source, file=feeds[file].file)
        for note, item in zip(moved.values(), stored_writes(self._writer, list(moved)), strict=True):
            if item and item.source:
                place = survey.put(replace(item, version=item.version + 1), note)
                self._due.append(Found(note, note.file, place=place))


@outlasts_reindex
def _notes(writer: Writer, sources: set[str]) -> dict[str, Note]:
    if not writer.store.live():
        return {}
    generation = writer.live()
    generation.refresh()  # a run that was killed has left writes that no search shows yet
    notes = map(Note.read, generation.facet("source", prefixes=list(map(Note.prefix, sources))))
    return {note.id: note for note in notes}
