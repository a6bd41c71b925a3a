"""Metadata as keywords, at ingest and in filters alike.

facet    value                              for
key      key                                telling which keys there are
meta     key=value, without letter case     equality and counts
order    key, a tab, a kind, and a code     ranges and sorting. Codes sort as their values do. The kinds are
                                            `d` for a date, `n` for a number and `t` for text.
"""

import json
import math
import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gistrank.dates import timestamp
from gistrank.errors import InputError

LONGEST_KEY, LONGEST_VALUE = 200, 1000  # characters; longer metadata is kept, but is no filter value
SORTED_CHARACTERS = 100
EMBEDDING = 64  # numbers; so long a list is a vector, unless they could all be ids
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_DATE = re.compile(
    r"\d{4}[-/]\d\d?(?:[-/]\d\d?(?:[T ]\d.*)?)?|\d\d?[./]\d\d?[./]\d{4}(?: \d.*)?"
    r"|(?:\w{3,9},? )?(?:\d\d? [A-Za-z]{3,9}|[A-Za-z]{3,9}\.? \d\d?,?) \d{4}(?:,? \d.*)?"
)


def leaves(metadata: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every value under its dotted key; a list gives each of its items."""
    for name, value in metadata.items():
        if len(prefix) + len(name) <= LONGEST_KEY:
            yield from _leaves(prefix + plain_key(name), value)


def chosen(metadata: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """The values of those of the dotted keys that the metadata has. Through a list, each item's."""
    return {key: value for key in keys if (value := _at(metadata, plain_key(key))) is not None}


def plain_key(key: str) -> str:
    return " ".join(key.split()).casefold()


def keyword(key: str, value: object) -> str:
    """100.0 is 100."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"{key}={(value if isinstance(value, str) else json.dumps(value)).strip().casefold()}"


def order_keyword(key: str, value: object) -> str:
    """Text keeps its own letter case after another tab, to label a facet with."""
    if (number := as_number(value)) is not None:
        return coded(key, "n", number)
    text = value.strip() if isinstance(value, str) else json.dumps(value)
    try:
        if _DATE.fullmatch(text):
            return coded(key, "d", timestamp(text))
    except InputError:
        pass
    start = text_code(key, text) + "\t"
    return start + text if len(text) <= SORTED_CHARACTERS and text != text.casefold() else start


def text_code(key: str, text: str) -> str:
    return f"{key}\tt{text.casefold()[:SORTED_CHARACTERS]}"


def coded(key: str, kind: str, number: float) -> str:
    """A float's bits sort as it does, once the sign is flipped, and for a negative one all the others."""
    (bits,) = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    return f"{key}\t{kind}{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"


def starting(prefix: str) -> tuple[str, str]:
    """The range of the `order` values that start so."""
    return prefix, prefix + "\U0010ffff"


def as_number(value: object) -> float | None:
    """CSV gives numbers as text."""
    if isinstance(value, bool) or not _NUMBER.fullmatch(text := str(value).strip()):
        return None
    return number if math.isfinite(number := float(text)) else None


def _at(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return [found for item in value if (found := _at(item, key)) is not None] or None
    for name, inner in value.items() if isinstance(value, Mapping) else ():
        if key == (name := plain_key(name)):
            return inner
        if key.startswith(f"{name}.") and (found := _at(inner, key[len(name) + 1 :])) is not None:
            return found
    return None


def _leaves(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        yield from leaves(value, f"{key}.")
    elif isinstance(value, list | tuple):
        for item in () if _is_embedding(value) else value:
            yield from _leaves(key, item)
    elif not isinstance(value, str) or len(value) <= LONGEST_VALUE:
        yield key, value


def _is_embedding(values: list[Any] | tuple[Any, ...]) -> bool:
    numbers = len(values) >= EMBEDDING and all(isinstance(value, int | float) for value in values)
    return numbers and any(value < 0 or value % 1 for value in values)
