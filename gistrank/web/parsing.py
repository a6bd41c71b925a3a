"""JSON and JSON Lines in a request's body."""

import io
import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from gistrank.errors import InputError, LimitError
from gistrank.web.replies import explain

Model = TypeVar("Model", bound=BaseModel)

_MOST_BRACKETS = 2_000_000  # parsed, `[]` takes 25 times its size


def parse_model(model: type[Model], body: bytes) -> Model:
    _check_brackets(body, "body")
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def parse_json(data: bytes, origin: str) -> Any:
    """Lenient about NaN and lone surrogates: the document that holds one is refused later, and alone."""
    _check_brackets(data, origin)
    try:
        return json.loads(data)
    except RecursionError:
        raise InputError(f"{origin}: nested too deeply (GISTRANK_MAX_METADATA_DEPTH)") from None
    except ValueError as error:
        raise InputError(f"{origin}: not valid JSON in UTF-8 ({error})") from None


def lines(body: bytes) -> Iterator[tuple[str, bytes]]:
    """Each line that is not blank, after its name."""
    return ((f"line {number}", line) for number, line in enumerate(io.BytesIO(body), 1) if not line.isspace())


def check_count(count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(f"body: over {limit:,} documents (GISTRANK_MAX_REQUEST_DOCUMENTS); send it in parts")


def records(body: bytes) -> Iterator[tuple[str, Any]]:
    """One document, an array of them or JSON Lines: each after its origin, or the error in its place."""
    try:
        whole = parse_json(body, "body")
    except InputError as error:
        if not _has_json_lines(body):
            raise error from None
        for origin, line in lines(body):
            try:
                yield origin, parse_json(line, "the line")
            except InputError as broken:
                yield origin, broken
        return
    if isinstance(whole, dict) and whole.keys() == {"documents"}:
        whole = whole["documents"]
    for number, record in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield f"document {number}", record


def _check_brackets(data: bytes, origin: str) -> None:
    if len(data) > _MOST_BRACKETS and data.count(b"[") + data.count(b"{") > _MOST_BRACKETS:
        raise LimitError(f"{origin}: over {_MOST_BRACKETS:,} arrays and objects; send it in parts")


def _has_json_lines(body: bytes) -> bool:
    """Unlike those of indented JSON, lines of JSON Lines open at the margin."""
    return b"\n{" in body and not body.lstrip().startswith(b"[")
