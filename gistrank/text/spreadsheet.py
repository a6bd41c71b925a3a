"""CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

# Leading apostrophes count too, so that `unguard` undoes `guard` for every text.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def guard(text: str) -> str:
    """A leading apostrophe makes a spreadsheet show the cell as text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    # Text is quoted, so that a spreadsheet that splits at semicolons finds no new cell inside it.
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
