"""Walk the paths, and read each file in its format."""

import logging
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gistrank.errors import InputError
from gistrank.readers.fields import check_fields, rename, settle_dates
from gistrank.readers.registry import Reader, read_any, reader_for
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import OtherFormatError, Record, Source
from gistrank.records import Json, Rejection

STANDARD_INPUT = "<stdin>"

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Skipped(Rejection):
    """A file that is no document, such as a picture or a sitemap."""


def read(
    paths: Iterable[str | os.PathLike[str]],
    fields: Mapping[str, str] | None = None,
    settings: ReaderSettings | None = None,
) -> Iterator[Record | Rejection]:
    """The documents in files, folders and `-`, as they arrive. `fields` maps our names to the files' own."""
    files = Files(fields or {}, settings or ReaderSettings())
    return (item for path in paths for item in files.under(os.fspath(path)))


def walk(
    path: Path, wanted: Callable[[Path], bool] = lambda _: True, above: frozenset[Path] = frozenset()
) -> Iterator[tuple[Path, Rejection | None]]:
    """A file, or a folder's files in order. With each, or with a folder, comes what keeps it unread."""
    try:
        if not path.is_dir():
            yield path, _obstacle(path) if above else None
        elif (real := path.resolve()) not in above:  # else a link back up
            entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
            if not entries and not above:
                logger.warning("The folder %s has no files.", name_of(path))
            for entry in filter(wanted, entries):
                yield from walk(entry, wanted, above | {real})
    except OSError as error:
        yield path, _rejection(name_of(path), error)


def name_of(path: Path) -> str:
    """The same text under any locale, and always one that can be printed and stored."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def standard_input() -> Callable[[int], bytes]:
    """Unbuffered: a thread that waits on it must not hold a lock that Python needs in order to exit."""
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).read


class Files:
    """Reads files under one choice of fields and settings. What goes wrong with a file is a `Rejection`."""

    def __init__(self, fields: Mapping[str, str], settings: ReaderSettings) -> None:
        check_fields(fields)
        self._fields, self._settings = fields, settings

    def under(self, given: str) -> Iterator[Record | Rejection]:
        if given == "-":
            yield from self._stream(STANDARD_INPUT, standard_input(), read_any, {})
        elif not given:
            yield Rejection("''", "the path is empty")
        else:
            for path, obstacle in walk(Path(given)):
                yield from [obstacle] if obstacle else self.read(path, name_of(path))

    def read(self, path: Path, page_id: str) -> Iterator[Record | Rejection]:
        try:
            with path.open("rb", buffering=0) as file:
                identity = {"id": page_id} if path.is_file() else {}  # a pipe's name is not its content's
                yield from self._stream(name_of(path), file.read, reader_for(path) or read_any, identity)
        except OSError as error:
            yield _rejection(name_of(path), error)

    def _stream(
        self, name: str, read: Callable[[int], bytes], reader: Reader, identity: Json
    ) -> Iterator[Record | Rejection]:
        settings, count, unused = self._settings, 0, set(self._fields.values())
        try:
            limit, file_limit = settings.max_document_bytes, settings.max_file_bytes
            found = reader(Source(name, read, limit, settings.encoding, file_limit, self._fields))
            if isinstance(found, dict):
                unused.clear()
                is_empty = not identity and not str(found.get("text", "")).strip()
                found = [] if is_empty else [Record(name, identity | found | identity, "page")]
            for count, item in enumerate(found, 1):
                if isinstance(item, Rejection):
                    yield item
                    continue
                record = item if isinstance(item, Record) else Record(f"{name}:{count}", dict(item))
                unused -= rename(record.data, self._fields)
                settle_dates(record.data, settings.date_order)
                yield record
        except Exception as error:  # a format's library, or another package's reader, may raise anything
            yield _rejection(name, error)
            return
        if not count:
            logger.warning("%s holds no documents.", name)
        elif unused:
            logger.warning("--field: no record of %s has %s.", name, " or ".join(sorted(unused)))


def _obstacle(path: Path) -> Rejection | None:
    if reader_for(path) is None:
        advice = "give its own path to have it read" if path.suffix != ".doc" else "save it as .docx"
        return Skipped(name_of(path), f"skipped: a {path.suffix} file may be binary or code; {advice}")
    if path.exists() and not path.is_file():
        return Rejection(name_of(path), "skipped: not a regular file")
    return None


def _rejection(name: str, error: Exception) -> Rejection:
    if isinstance(error, InputError):
        return (Skipped if isinstance(error, OtherFormatError) else Rejection)(name, str(error))
    if isinstance(error, EOFError | zlib.error | UnicodeError):
        return Rejection(name, f"is damaged or cut short, and was not read to its end: {error}")
    if isinstance(error, OSError):
        return Rejection(name, f"cannot be read: {error.strerror or error}")
    return Rejection(name, f"cannot be read: {error!r:.300}")
