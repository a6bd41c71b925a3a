"""JSON Lines, and JSON arrays or indented objects, one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from gistrank.errors import InputError
from gistrank.readers.source import Record, Source, bounded_lines, decoded
from gistrank.records import Rejection

_OBJECT = re.compile(r"""\s*\{\s*["'}]""")
_SPREAD = re.compile(r"""\s*(?:\[\s*(?:\{\s*(?:"|$)|\]\s*$|$)|\{\s*$|\{[ \t]*\n\s*")""")
_ONE_LINE_OBJECT = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)
_STRUCTURE = re.compile(r"""\\[\\"]|["{}\[\],\n]""")
_LEADING_ID = re.compile(r"""\s*\{\s*"_?id"\s*:\s*"?([^"\\,]{1,512})["\,]""")
_CHUNK = 1 << 16
_loads = json.JSONDecoder(strict=False).decode  # a tab typed inside a string can mean only itself


def looks_like_json(preview: str) -> bool:
    """By its start or, where the first line is broken, by most of its lines."""
    lines = [line for line in preview.split("\n", 20)[:20] if line.strip()]
    objects = sum(bool(_OBJECT.match(line)) for line in lines)
    return bool(_OBJECT.match(preview) or _SPREAD.match(preview) or len(lines) < 2 * objects)


def read_lines(source: Source) -> Iterator[Record | Rejection]:
    return read_json(source, lines_expected=True)


def read_json(source: Source, *, lines_expected: bool = False) -> Iterator[Record | Rejection]:
    # Escapes take up to three times the bytes that count, and an export adds keyphrases.
    longest = 3 * source.limit + _CHUNK
    preview = source.preview
    by_line = not _SPREAD.match(preview) and (lines_expected or bool(_ONE_LINE_OBJECT.search(preview)))
    for line, text, whole in (_lines if by_line else _elements)(source.json_text(), longest):
        origin = f"{source.name}:{line}"
        try:
            if not whole:
                raise source.too_large()
            yield Record(origin, _object(decoded(text), line))
        except InputError as error:
            found = _LEADING_ID.match(text[:600].encode(errors="replace").decode())
            yield Rejection(origin, str(error), found[1] if found else None)


def _object(text: str, line: int) -> dict[str, object]:
    try:
        value = _loads(text)
    except json.JSONDecodeError as error:
        place = f"line {line + error.lineno - 1}, " if error.lineno > 1 else ""
        lost = f"; lines {line} to {line + count} were skipped" if (count := text.count("\n")) else ""
        problem = error.msg.removesuffix(" at")
        raise InputError(f"not valid JSON: {problem} at {place}column {error.colno}{lost}") from None
    except RecursionError:
        raise InputError("the JSON is nested too deep (GISTRANK_MAX_METADATA_DEPTH)") from None
    except ValueError:
        raise InputError("not valid JSON: a number has too many digits") from None
    if not isinstance(value, dict):
        raise InputError(f"a document must be a JSON object with a text, not {text.strip():.40}")
    return value


def _lines(text: TextIO, longest: int) -> Iterator[tuple[int, str, bool]]:
    for number, (line, whole) in enumerate(bounded_lines(text, longest), 1):
        if not whole or line.strip():
            yield number, line.rstrip().removesuffix(","), whole


def _elements(text: TextIO, longest: int) -> Iterator[tuple[int, str, bool]]:
    """The first line and text of each element of an array, or of each value that stands alone.

    Only quotes and brackets are followed, so that a mistake inside one element spares the others.
    """
    line = first = 1
    depth, quoted, in_array = 0, False, False
    parts: list[str] = []
    size = 0

    def finished(last: str) -> Iterator[tuple[int, str, bool]]:
        element = "".join(parts) + last
        if body := element.strip():
            yield first + element.count("\n", 0, element.index(body[0])), body, size + len(last) <= longest

    while chunk := text.readline(_CHUNK):
        while chunk.endswith("\\") and (more := text.read(1)):  # keep an escape with what it escapes
            chunk += more
        start = 0
        for found in _STRUCTURE.finditer(chunk):
            mark, end = found[0], None
            if mark == "\n":
                line, quoted = line + 1, False
            elif mark == '"':
                quoted = not quoted
            elif quoted:
                continue
            elif depth == 0 and (mark in ",]" or (mark == "[" and not in_array)):
                end, in_array = found.start(), in_array if mark == "," else mark == "["
            elif mark in "{[":
                depth += 1
            elif mark in "}]":
                depth = max(depth - 1, 0)
                end = found.end() if depth == 0 else None
            if end is not None:
                yield from finished(chunk[start:end])
                parts, size, start, first = [], 0, found.end(), line
        if size <= longest:
            parts.append(chunk[start:])
        size += len(chunk) - start
    if in_array and not "".join(parts).strip():
        raise InputError("ends before the closing ] of its array, so it may have been cut short")
    yield from finished("")
