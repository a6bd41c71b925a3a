"""JSON taken apart as text. Parsing and printing it would change it: `1.10` is another keyword than `1.1`."""

import json
import re
from collections.abc import Iterator, Mapping

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


def members(text: str) -> dict[str, str]:
    """The text of each value of an object, which must be valid JSON."""
    parts = _parts(text)
    return {json.loads(key): value for key, value in zip(parts, parts, strict=True)}


def elements(text: str) -> list[str]:
    """The text of each element of an array, which must be valid JSON."""
    return list(_parts(text))


def joined(values: Mapping[str, str]) -> str:
    return "{" + ",".join(f"{json.dumps(key)}:{value}" for key, value in values.items()) + "}"


def with_member(text: str, key: str, value: str | None) -> str:
    """The object with this member last, or with None without it. The other members keep their text."""
    parts = _parts(text)
    pairs = list(zip(parts, parts, strict=True))
    others = [f"{name}:{held}" for name, held in pairs if json.loads(name) != key]
    added = [] if value is None else [f"{json.dumps(key)}:{value}"]
    if len(others) < len(pairs) or not others:
        return "{" + ",".join(others + added) + "}"
    end = text.rindex("}")
    return ",".join([text[:end], *added]) + text[end:]


def _parts(text: str) -> Iterator[str]:
    at = len(text) - len(text.lstrip()) + 1
    while text[at := _BETWEEN.match(text, at).end()] not in "]}":  # type: ignore[union-attr]
        start, at = at, _DECODER.raw_decode(text, at)[1]
        yield text[start:at]
