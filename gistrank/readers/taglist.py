"""A list of tags and their aliases, as editors keep it in a spreadsheet."""

import os
import re
import zlib
from itertools import islice
from pathlib import Path

from gistrank.documents import plain_name
from gistrank.errors import InputError
from gistrank.readers.paths import standard_input
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import Source, decoded
from gistrank.readers.tables import table_lines, table_rows
from gistrank.text.spreadsheet import unguard

_LABELS = ("label", "labels", "tag", "tags", "name", "term", "terms")
_ALIASES = re.compile(r"(?:alias(?:es)?|synonyms?)_?\d*")


def read_tag_list(path: str | os.PathLike[str], settings: ReaderSettings | None = None) -> list[list[str]]:
    """Each tag's label, then its aliases. With no header, the first column is the label."""
    settings = settings or ReaderSettings()
    name, limit, encoding = os.fspath(path), settings.max_document_bytes, settings.encoding
    try:
        if name == "-":
            return _tags(Source("<stdin>", standard_input(), limit, encoding))
        with Path(name).open("rb", buffering=0) as file:
            return _tags(Source(name, file.read, limit, encoding))
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
    except _RowError:
        raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class _RowError(InputError):
    """Its message already names the file and the line."""


def _tags(source: Source) -> list[list[str]]:
    top, lines = table_lines(source)
    above, separator, header = _layout(top)
    label = next((header.index(name) for name in _LABELS if name in header), 0)
    ignored = {place for place, name in enumerate(header) if name and not _ALIASES.fullmatch(name)} | {label}
    marks = "|\n;" if "slug" in header else "|\n;,"  # in an export, a comma is part of an alias
    tags = []
    for line, row in table_rows(islice(lines, above, None), separator, source):
        try:
            if isinstance(row, InputError):
                raise row
            cells = [unguard(decoded(cell)) for cell in row]
            aliases = [
                alias
                for place, cell in enumerate(cells)
                if place not in ignored
                for alias in _split(cell, marks)
            ]
            if any(cells[label : label + 1]):
                tags.append([" ".join(cells[label].split()), *aliases])
            elif any(cells):
                raise InputError("the row has no label")
        except InputError as error:
            raise _RowError(f"{source.name}:{line}: {error}") from None
    return tags


def _layout(top: str) -> tuple[int, str, list[str]]:
    """The number of lines before the first tag, the separator, and the header's names."""
    lines = top.split("\n")
    headers = []
    for number, line in enumerate(lines):
        separator = max(",;\t", key=line.count)
        names = [plain_name(cell.strip(' "')) for cell in line.split(separator)]
        if set(names) & set(_LABELS):
            if any(map(_ALIASES.fullmatch, names)):
                return number + 1, separator, names
            if not "".join(lines[:number]).strip():  # further down, "name" is a tag like any other
                headers.append((number + 1, separator, names))
    first_mark = re.search(r"[,;\t]", re.sub(r'"[^"]*"', "", top))
    return headers[0] if headers else (0, first_mark[0] if first_mark else ",", [])


def _split(cell: str, marks: str) -> list[str]:
    mark = next((mark for mark in marks if mark in cell), "|")
    return [alias for part in cell.split(mark) if (alias := " ".join(part.split()))]
