"""Printing. Users' text is never read as markup, and never reaches the terminal as control codes."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from gistrank.records import Rejection

SOME_REJECTED, NOTHING_DONE = 1, 2  # exit statuses

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(value: object, style: str = "") -> Text:
    return value if isinstance(value, Text) else Text(_CONTROL.sub("\ufffd", str(value)), style)


def print_json(record: object) -> None:
    line = json.dumps(record, ensure_ascii=False) + "\n"
    sys.stdout.buffer.write(line.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    from rich import box
    from rich.table import Table

    heading = plain(title, "bold") if title else None
    table = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(plain(header), overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    out.print(table)


def note(message: str, style: str = "yellow") -> None:
    err.print(plain(message, style), soft_wrap=True)


def print_rejection(rejection: "Rejection") -> None:
    note(f"{rejection.origin}: {rejection.cause}", "red")


def finish(done: int, rejected: int) -> None:
    """Exit with 1 if some input was rejected, and with 2 if all of it was."""
    if rejected:
        raise SystemExit(SOME_REJECTED if done else NOTHING_DONE)
