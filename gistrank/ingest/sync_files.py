"""What a source's files hold tonight, beside what `sync` noted of them before."""

import hashlib
import json
import os
import pickle
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from gistrank.documents import content_hash, field_names
from gistrank.errors import InputError
from gistrank.ingest.accepting import accept
from gistrank.readers.addresses import checked_base, with_address
from gistrank.readers.paths import Files, Skipped, name_of, walk
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import Record
from gistrank.records import Json, Rejection, Write

_PLUMBING = {"robots.txt", "CNAME", "404.html", "_headers", "_redirects", "manifest.json", "package.json"}


class Note(NamedTuple):
    """Stored with each document as its `Write.synced`, so that one facet lists a source."""

    source: str
    file: str  # within the source
    id: str
    kind: str  # a `Record.kind`
    content: str  # a hash of a page's bytes, or of a record
    setup: str  # a hash of all else that shapes the document

    def __str__(self) -> str:
        return json.dumps(self, ensure_ascii=False)

    @classmethod
    def read(cls, text: str) -> "Note":
        return cls(*json.loads(text))

    @staticmethod
    def prefix(source: str) -> str:
        return json.dumps([source], ensure_ascii=False).removesuffix("]") + ","


class Found(NamedTuple):
    note: Note
    origin: str
    version: int | None = None  # the record's own
    url: object = None
    place: int | None = None  # of its write in the spool; None if it is stored as it is


@dataclass(frozen=True, slots=True)
class SyncOptions:
    source: str | None = None  # None: each path is a source, under its own name
    base_url: str | None = None
    fields: Mapping[str, str] | None = None
    exclude: Iterable[str] = ()  # patterns for a name, or for a path within the folder
    force: bool = False  # remove over half of a source, and take ids from other sources

    def source_of(self, path: str) -> str:
        if path in ("", "-"):
            raise InputError("sync takes files and folders; for standard input, use `ingest`")
        name = (
            name_of(Path(Path(os.path.realpath(path)).name)) if self.source is None else self.source.strip()
        )
        if name in ("", ".") or not name.isprintable():
            raise InputError(f"{name!r:.60} cannot be a source's name; give one with --source")
        return name


class Survey:
    """Reads the files. The writes that may be needed wait in `spool`, so memory holds only their notes."""

    def __init__(
        self,
        stored: Mapping[str, Note],
        options: SyncOptions,
        settings: ReaderSettings,
        signature: str,
        spool: IO[bytes],
    ) -> None:
        self.found: dict[str, Found] = {}
        self.files: set[tuple[str, str]] = set()  # by source and file, as are the next
        self.unread: set[tuple[str, str]] = set()  # files and folders, in whole or in part
        self.rejected: list[Rejection] = []
        self.skipped: list[Rejection] = []
        self._stored, self._options, self._settings, self._spool = stored, options, settings, spool
        self._files = Files(options.fields or {}, settings)
        self._base = None if options.base_url is None else checked_base(options.base_url)
        self._exclude = [options.exclude] if isinstance(options.exclude, str) else list(options.exclude)
        shaping = [signature, self._base, dict(options.fields or {}), settings.encoding, settings.date_order]
        self._setup = content_hash({"setup": shaping})

    def add(self, given: str) -> None:
        source, root = self._options.source_of(given), Path(given)
        is_file = os.path.isfile(root)  # noqa: PTH113 (Path's own raises where permission is lacking)
        for path, obstacle in walk(root, partial(self._is_wanted, root)):
            file = name_of(Path(path.resolve().name) if is_file else path.relative_to(root))
            page_id = file if is_file and self._options.source is None else f"{source}/{file}"
            note = Note(source, file, page_id, "page", "", self._setup)
            self.files.add((source, file))
            if path.name in _PLUMBING and not is_file:
                self.skipped.append(
                    Skipped(name_of(path), "skipped: it serves the site, and is no page of it")
                )
            elif obstacle:
                self._refuse(note, obstacle)
            else:
                self._read(path, note)

    def put(self, write: Write, note: Note) -> int:
        place = self._spool.seek(0, os.SEEK_END)
        pickle.dump(replace(write, synced=str(note)), self._spool)
        return place

    def write_at(self, place: int) -> Write:
        self._spool.seek(place)
        write: Write = pickle.load(self._spool)
        return write

    def _is_wanted(self, root: Path, path: Path) -> bool:
        names = (path.name, path.relative_to(root).as_posix())
        return not any(fnmatchcase(name, glob.strip("/")) for glob in self._exclude for name in names)

    def _read(self, path: Path, page: Note) -> None:
        try:
            if path.exists() and not path.is_file():
                raise OSError("not a regular file")
            with path.open("rb") as file:
                page = page._replace(content=hashlib.file_digest(file, "sha256").hexdigest()[:24])
        except OSError as error:
            self._refuse(page, Rejection(name_of(path), f"cannot be read: {error.strerror or error}"))
            return
        if self._stored.get(page.id) == page:  # so it is neither parsed nor converted
            self._keep(Found(page, name_of(path)))
            return
        items = self._files.read(path, page.id)
        first = list(islice(items, 2))
        if path.suffix == ".json" and len(first) == 1 and _is_no_document(first[0]):  # as a search index is
            self._refuse(
                page, Skipped(name_of(path), "skipped: it is one JSON object, with no text or title")
            )
            return
        for item in chain(first, items):
            if isinstance(item, Rejection):
                self._refuse(page, item)
            elif item.kind == "page" and (reason := _why_unpublished(item.data, page.file)):
                self.skipped.append(Skipped(item.origin, f"skipped: {reason}"))
            else:
                self._accept(item, page)

    def _accept(self, record: Record, page: Note) -> None:
        if self._base:
            path = page.file if record.kind == "page" else None
            record = replace(record, data=with_address(record.data, self._base, path))
        try:
            write = accept(record.data, self._settings)
        except InputError as error:
            given = record.data.get(field_names(record.data).get("id", "id"))
            if isinstance(given, str | int) and str(given) in self._stored:  # the failure is that one's alone
                self.rejected.append(Rejection(record.origin, str(error), str(given)))
            else:
                self._refuse(page, Rejection(record.origin, str(error)))
            return
        source = write.source or {}
        version = write.version if write.sender_versioned else None
        note = page._replace(id=write.id, kind=record.kind)
        if record.kind != "page":
            note = note._replace(content=content_hash(source) + ("" if version is None else f" {version}"))
        place = None if self._stored.get(write.id) == note else self.put(write, note)
        self._keep(Found(note, record.origin, version, source.get("url"), place))

    def _keep(self, found: Found) -> None:
        """Of two documents with one id, the first stays, or the one with the higher version."""
        first = self.found.setdefault(found.note.id, found)
        if first.version is not None and found.version is not None and first.version != found.version:
            self.found[found.note.id] = found if found.version > first.version else first
            return
        is_one_item = first.note.kind == found.note.kind == "feed item" and first.url == found.url
        if first.note.content != found.note.content and not is_one_item:
            cause = f"the id {found.note.id!r:.80} is also at {first.origin}, with other content"
            self.rejected.append(Rejection(found.origin, cause, found.note.id))

    def _refuse(self, page: Note, rejection: Rejection) -> None:
        """A file that held documents, and now seems to be of another kind, has only failed to be read."""
        (self.skipped if isinstance(rejection, Skipped) else self.rejected).append(rejection)
        self.unread.add((page.source, page.file))


def _is_no_document(item: Record | Rejection) -> bool:
    return isinstance(item, Record) and not field_names(item.data).keys() & {"id", "title", "text"}


def _why_unpublished(page: Json, file: str) -> str | None:
    if page.get("draft") is True or page.get("published") is False or file.startswith("_drafts/"):
        return "it is a draft"
    return "it only redirects to another page" if page.get("redirect_to") else None
