"""JSON taken apart as text. Parsing and printing it would change it: `1.10` is another keyword than `1.1`.

All texts must be valid JSON.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


def elements(text: str, start: int = 0) -> Iterator[tuple[str, Any]]:
    """The text and the value of each element of the array at `start`; of an object, its keys and values."""
    at = _next(text, start) + 1
    while text[at := _next(text, at)] not in "]}":
        value, end = _DECODER.raw_decode(text, at)
        yield text[at:end], value
        at = end


def members(text: str) -> dict[str, str]:
    """The text of each value of an object."""
    parts = elements(text)
    return {key: held for (_, key), (held, _) in zip(parts, parts, strict=True)}


def find(text: str, *keys: str) -> int:
    """Where the value under these nested keys starts. It is not parsed, and it must be there."""
    at = _next(text, 0)
    for wanted in keys:
        key, at = _DECODER.raw_decode(text, _next(text, at + 1))
        while key != wanted:
            _, at = _DECODER.raw_decode(text, _next(text, at))
            key, at = _DECODER.raw_decode(text, _next(text, at))
        at = _next(text, at)
    return at


def joined(values: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{value}" for key, value in values.items()) + "}"


def with_member(text: str, key: str, value: str | None) -> str:
    """The object with this member last, or with None without it. The other members keep their text."""
    parts = elements(text)
    pairs = list(zip(parts, parts, strict=True))
    others = [f"{written}:{held}" for (written, name), (held, _) in pairs if name != key]
    added = [] if value is None else [f"{json.dumps(key)}:{value}"]
    if len(others) < len(pairs) or not others:
        return "{" + ",".join(others + added) + "}"
    end = text.rindex("}")
    return ",".join([text[:end], *added]) + text[end:]


def _next(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    assert between
    return between.end()
