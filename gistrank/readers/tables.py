"""CSV and TSV, one row at a time."""

import csv
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.errors import InputError
from gistrank.readers.source import Record, Source, bounded_lines, decoded
from gistrank.records import Json, Rejection

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30

Line = tuple[int, tuple[str, bool]]  # its number, its text, and whether that is whole


@dataclass(frozen=True, slots=True)
class Header:
    line: int  # lines above it
    separator: str
    fields: int  # how many of its columns are fields of ours


def find_header(preview: str, fields: Mapping[str, str]) -> Header | None:
    """The first line that names the most fields, a title or a text among them."""
    known = _known_columns(fields)
    best = None
    for number, line in enumerate(preview.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER]):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            named = {known.get(plain_name(cell.strip(' "'))) for cell in line.split(separator)} - {None}
            if named & {"title", "text"} and (best is None or len(named) > best.fields):
                best = Header(number, separator, len(named))
    return best


def read_table(source: Source, fields: Mapping[str, str]) -> Iterator[Record | Rejection]:
    if not source.preview.strip():
        return
    top, lines = table_lines(source)
    header = find_header(top, fields)
    if header is None:
        raise InputError(
            f"no column is named text or title ({source.preview.strip().splitlines()[0]:.200}); "
            "add a header row, or name the column with --field text=COLUMN"
        )
    names: list[str] = []
    for line, row in table_rows(islice(lines, header.line, None), header.separator, source):
        origin = f"{source.name}:{line}"
        try:
            if isinstance(row, InputError):
                raise row
            if not names:
                names, first_row = _column_names(row), row
                known = _known_columns(fields)
                content = [
                    n for n, name in enumerate(names, 1) if known.get(plain_name(name)) in ("text", "title")
                ]
            elif any(row) and row != first_row:  # files joined end to end repeat the header
                yield Record(origin, _record(names, row, needed=max(content, default=0)))
        except InputError as error:
            yield Rejection(origin, str(error))
            if not names:
                return


def table_lines(source: Source) -> tuple[str, Iterator[Line]]:
    """The text in which a header may stand, and all lines from the first."""
    lines = bounded_lines(source.text(), source.limit + 1)
    top = list(islice(lines, min(source.preview.count("\n"), _LINES_ABOVE_HEADER) or 1))
    return "".join(line for line, _ in top), enumerate(chain(top, lines), 1)


def _known_columns(fields: Mapping[str, str]) -> dict[str, str]:
    usual = {name: ours for ours, names in FIELD_NAMES.items() for name in names}
    return usual | {plain_name(theirs): ours for ours, theirs in fields.items()}


def _column_names(row: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(row, 1):
        names[f"{name}_{number}" if name in names else name or f"column_{number}"] = None
    return list(names)


def _record(names: list[str], row: list[str], needed: int) -> Json:
    if len(row) < needed or any(row[len(names) :]):
        raise InputError(
            f"the row has {len(row)} cells and the header {len(names)}; "
            "put double quotes around a cell that holds the separator or a line break"
        )
    cells = enumerate(zip(names, row, strict=False), 1)
    return {name: decoded(cell) for number, (name, cell) in cells if cell or name != f"column_{number}"}


def table_rows(
    lines: Iterator[Line], separator: str, source: Source
) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each row's first line and cells. After a stray quote, reading goes on from the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), min(2 * source.limit, 2**31 - 1)))
    again: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        size = 0
        while item := again.popleft() if again else next(lines, None):
            taken.append(item)
            line, whole = item[1]
            if (size := size + len(line)) > source.limit or not whole:
                raise source.too_large()
            yield line

    while True:
        taken.clear()
        row: list[str] | InputError
        try:
            row = [
                cell.strip()
                for cell in next(csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True))
            ]
        except StopIteration:
            return
        except InputError as error:
            last, (_, whole) = taken[-1]
            quotes = sum(line.count('"') for _, (line, _) in taken)
            while whole and quotes % 2 and (item := next(lines, None)):  # to the end of the quoted cell
                last, (line, whole) = item
                quotes += line.count('"')
            row = InputError(f"{error}; skipped up to line {last}")
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            row = _with_quotes_as_text(taken[0][1][0], separator)
        yield taken[0][0], row


def _with_quotes_as_text(line: str, separator: str) -> list[str] | InputError:
    """As typed by hand, `"Cheap" heat` is a cell, but `"Cheap, heat` is unclear. TSV may quote nothing."""
    cells = [cell.strip() for cell in line.split(separator)]
    if separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells):
        return cells
    return InputError('a double quote is not closed, or one inside a quoted cell is not doubled ("")')
