"""CSV and TSV, one row at a time."""

import csv
import logging
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.errors import InputError
from gistrank.readers.source import Record, Source, bounded_lines
from gistrank.records import Json, Rejection

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_LABELS = ("title", "description")  # may begin a line about the table, as in `Title,Sales 2024`

Line = tuple[int, tuple[str, bool]]  # its number, its text, and whether that is whole


@dataclass(frozen=True, slots=True)
class Header:
    line: int  # lines above it
    separator: str
    fields: int  # how many of its columns are fields of ours


def find_header(preview: str, fields: Mapping[str, str]) -> Header | None:
    """The first row that names a title or a text, unless it is a label above the table, or a row of data."""
    known = _known_columns(fields)
    lines = preview.split("\n", _LINES_ABOVE_HEADER)[:_LINES_ABOVE_HEADER]
    separators = sorted(_SEPARATORS, key=preview.count, reverse=True)
    found = [header for separator in separators if (header := _header(lines, separator, known))]
    lone = {number for number, line in enumerate(lines) if plain_name(line) in _LABELS}
    return min(found, key=lambda header: (header.line in lone, header.line, -header.fields), default=None)


def _header(lines: list[str], separator: str, known: Mapping[str, str]) -> Header | None:
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    label, line = None, 0
    block: list[int] = []  # the widths of the rows since the last empty one
    for row in rows:
        cells = [plain_name(cell) for cell in row if cell.strip()]
        named = {known[cell] for cell in cells if cell in known}
        # The more rows stand right above it in a table that is as wide, the likelier it is data.
        alike = len(block) if len(cells) <= max(block, default=0) else 0
        sure = not alike or (alike == 1 and 1 < len(named) == len(cells))
        if named & {"title", "text"} and sure and (label is None or len(named) > 1):
            header = Header(line, separator, len(named))
            if len(named) > 1 or cells[0] not in _LABELS or len(cells) > 2:
                return header
            label = header  # or the head of a table of titles, if no better row follows
        block, line = [*block, len(cells)] if cells else [], rows.line_num
    return label


def read_table(source: Source) -> Iterator[Record | Rejection]:
    fields = source.fields
    if not source.preview.strip():
        return
    top, lines = table_lines(source)
    header = find_header(top, fields)
    if header is None:
        raise InputError(
            f"no column is named text or title ({source.preview.strip().splitlines()[0]:.200}); "
            "add a header row, or name the column with --field text=COLUMN"
        )
    if any(
        line.strip(' "' + _SEPARATORS) and not line.startswith("sep=")
        for line in top.split("\n")[: header.line]
    ):
        logging.getLogger(__name__).warning(
            "%s: line %d was taken for the header, and the lines above it were skipped.",
            source.name,
            header.line + 1,
        )
    names: list[str] = []
    for line, row in table_rows(islice(lines, header.line, None), header.separator, source):
        origin = f"{source.name}:{line}"
        try:
            if isinstance(row, InputError):
                raise row
            if not names:
                names, first_row = _column_names(list(map(source.mended, row))), row
                known = _known_columns(fields)
                content = [
                    n for n, name in enumerate(names, 1) if known.get(plain_name(name)) in ("text", "title")
                ]
            elif any(row) and row != first_row:  # files joined end to end repeat the header
                yield Record(
                    origin, _record(names, list(map(source.mended, row)), needed=max(content, default=0))
                )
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
    return {name: cell for number, (name, cell) in cells if cell or name != f"column_{number}"}


def table_rows(
    lines: Iterator[Line], separator: str, source: Source
) -> Iterator[tuple[int, list[str] | InputError]]:
    """Each row's first line and cells. After a stray quote, reading goes on from the next line."""
    csv.field_size_limit(max(csv.field_size_limit(), min(2 * source.limit, 2**31 - 1)))
    again: deque[Line] = deque()
    taken: list[Line] = []
    width = 0  # of the first row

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
            if separator == "\t" and _are_rows(taken, width, len(row)):
                again.extendleft(reversed(taken[1:]))
                row = _with_quotes_as_text(taken[0][1][0], separator)
            else:
                width = width or len(row)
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


def _are_rows(lines: list[Line], width: int, cells: int) -> bool:
    """Whether what quotes would make one row is, by its tabs, whole rows in which the quotes are text."""
    tabs = {line.count("\t") for _, (line, _) in lines if line.strip()}
    return width > 1 and tabs == {width - 1} and (len(lines) > 1 or cells != width)


def _with_quotes_as_text(line: str, separator: str) -> list[str] | InputError:
    """As typed by hand, `"Cheap" heat` is a cell, but `"Cheap, heat` is unclear. TSV may quote nothing."""
    cells = [cell.strip() for cell in line.split(separator)]
    if separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells):
        return cells
    return InputError('a double quote is not closed, or one inside a quoted cell is not doubled ("")')
