"""Walk the paths, and read each file in its format."""

import logging
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from gistrank.dates import with_order
from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.errors import InputError
from gistrank.readers.json_records import looks_like_json, read_json
from gistrank.readers.pages import page_record
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import Record, Source
from gistrank.readers.tables import find_header, read_table
from gistrank.records import Json, Rejection

_SUFFIXES = {
    "lines": (".jsonl", ".ndjson", ".jsonlines"),
    "json": (".json",),
    "table": (".csv", ".tsv", ".tab"),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown", ".mdown", ".mdx"),
    "any": ("", ".txt", ".text"),  # told from the content
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_STANDARD_INPUT = "<stdin>"
_MISSING = object()

logger = logging.getLogger(__name__)


def read(
    paths: Iterable[str | os.PathLike[str]],
    fields: Mapping[str, str] | None = None,
    settings: ReaderSettings | None = None,
) -> Iterator[Record | Rejection]:
    """The documents in files, folders and `-`, as they arrive. `fields` maps our names to the files' own."""
    if unknown := sorted(set(fields or ()) - set(FIELD_NAMES)):
        raise InputError(
            f"--field: no field is named {unknown[0]!r}; the fields are {', '.join(FIELD_NAMES)}"
        )
    settings = settings or ReaderSettings()
    reader = _Reader(fields or {}, settings.max_document_bytes, settings)
    return (item for path in paths for item in reader.path(os.fspath(path)))


def standard_input() -> Callable[[int], bytes]:
    """Unbuffered: a thread that waits on it must not hold a lock that Python needs in order to exit."""
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer).read


class _Reader:
    def __init__(self, fields: Mapping[str, str], limit: int, settings: ReaderSettings) -> None:
        self._fields, self._limit, self._settings = fields, limit, settings

    def path(self, given: str) -> Iterator[Record | Rejection]:
        if given == "-":
            yield from self._guarded(_STANDARD_INPUT, self._standard_input())
        elif not given:
            yield Rejection("''", "the path is empty")
        elif os.path.isdir(given):  # noqa: PTH112 (Path's own raises where permission is lacking)
            yield from self._guarded(_name(Path(given)), self._folder(Path(given), frozenset()))
        else:
            yield from self._guarded(_name(Path(given)), self._file(Path(given)))

    def _guarded(self, name: str, items: Iterator[Record | Rejection]) -> Iterator[Record | Rejection]:
        try:
            yield from items
        except InputError as error:
            yield Rejection(name, str(error))
        except (EOFError, zlib.error, UnicodeError) as error:
            yield Rejection(name, f"is damaged or cut short, and was not read to its end: {error}")
        except OSError as error:
            yield Rejection(name, f"cannot be read: {error.strerror or error}")

    def _folder(self, folder: Path, above: frozenset[Path]) -> Iterator[Record | Rejection]:
        if (real := folder.resolve()) in above:  # a link back up
            return
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
        if not entries and not above:
            logger.warning("The folder %s has no files.", _name(folder))
        for entry in entries:
            yield from self._guarded(_name(entry), self._entry(entry, above | {real}))

    def _entry(self, path: Path, above: frozenset[Path]) -> Iterator[Record | Rejection]:
        if path.is_dir():
            yield from self._folder(path, above)
        elif _kind(path) is None:
            raise InputError(
                f"skipped: a {path.suffix} file may be binary or code; give its own path to have it read"
            )
        elif path.exists() and not path.is_file():
            raise InputError("skipped: not a regular file")
        else:
            yield from self._file(path)

    def _file(self, path: Path) -> Iterator[Record | Rejection]:
        with path.open("rb", buffering=0) as file:
            identity = {"id": _name(path)} if path.is_file() else {}  # a pipe's name is not its content's
            yield from self._stream(_name(path), file.read, _kind(path) or "any", identity)

    def _standard_input(self) -> Iterator[Record | Rejection]:
        yield from self._stream(_STANDARD_INPUT, standard_input(), "any", {})

    def _stream(
        self, name: str, read: Callable[[int], bytes], kind: str, identity: Json
    ) -> Iterator[Record | Rejection]:
        source = Source(name, read, self._limit, self._settings.encoding)
        items: Iterable[Record | Rejection]
        if kind == "any":
            kind = self._kind_of_content(source.preview)
        if kind in ("lines", "json"):
            items = read_json(source, lines_expected=kind == "lines")
        elif kind == "table":
            items = read_table(source, self._fields)
        else:
            page = page_record(source.whole_text(), None if kind == "any" else kind)
            items = [Record(name, identity | page)] if identity or page["text"].strip() else []
        count, unused = 0, set(self._fields.values())
        for item in items:
            count += 1
            if isinstance(item, Record):
                unused -= _rename(item.data, self._fields)
                _settle_dates(item.data, self._settings.date_order)
            yield item
        if not count:
            logger.warning("%s holds no documents.", name)
        elif unused and kind in ("lines", "json", "table"):
            logger.warning("--field: no record of %s has %s.", name, " or ".join(sorted(unused)))

    def _kind_of_content(self, preview: str) -> str:
        if looks_like_json(preview):
            return "lines"
        header = find_header(preview.lstrip().partition("\n")[0], self._fields)
        return "table" if header and header.fields > 1 else "any"


def _kind(path: Path) -> str | None:
    return _KINDS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def _name(path: Path) -> str:
    """The same text under any locale, and always one that can be printed and stored."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _rename(data: Json, fields: Mapping[str, str]) -> set[str]:
    """Put the user's keys under our names, and say which were found. What is in the way becomes `given_*`."""
    if not fields:
        return set()
    keys = {plain_name(key): key for key in data} | {key: key for key in data}
    own = {theirs: keys.get(theirs, keys.get(plain_name(theirs))) for theirs in fields.values()}
    found = {
        ours: data[key] if (key := own[theirs]) else _nested(data, theirs) for ours, theirs in fields.items()
    }
    found = {ours: value for ours, value in found.items() if value is not _MISSING}
    for key in set(own.values()) - {None}:
        del data[str(key)]
    for ours, value in found.items():
        if ours in data:
            data[f"given_{ours}"] = data[ours]
        data[ours] = value
    return {fields[ours] for ours in found}


def _nested(value: object, dotted: str) -> object:
    for key in dotted.split("."):
        value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def _settle_dates(data: Json, order: str | None) -> None:
    for key, value in data.items() if order else ():
        if isinstance(value, str) and plain_name(key) in FIELD_NAMES["published"]:
            data[key] = with_order(value, day_first=order == "day")
