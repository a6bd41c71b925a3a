"""The servers' `filter_path`, for the answers that the proxy puts together itself."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

_Path = tuple[str, ...]  # the steps that are left; none once it has matched
_NOTHING = object()


def filtered(answer: Any, filter_path: str) -> Any:
    """Commas part the paths. `*` is any part of a key, `**` any keys, and a leading `-` leaves out."""
    paths = [path.strip() for path in filter_path.split(",") if path.strip()]
    for keep in (False, True):
        if chosen := {tuple(path.lstrip("-").split(".")) for path in paths if path.startswith("-") != keep}:
            answer = _pruned(answer, chosen, keep)
            answer = {} if answer is _NOTHING else answer
    return answer


def _pruned(value: Any, paths: set[_Path], keep: bool) -> Any:
    """With `keep`, only what the paths match; else all but that. What is left empty goes too."""
    if () in paths:
        return value if keep else _NOTHING
    if paths and isinstance(value, dict):
        pairs = ((key, _pruned(item, set(_past(key, paths)), keep)) for key, item in value.items())
        return {key: item for key, item in pairs if item is not _NOTHING} or _NOTHING
    if paths and isinstance(value, list):
        return [left for item in value if (left := _pruned(item, paths, keep)) is not _NOTHING] or _NOTHING
    return _NOTHING if keep else value


def _past(key: str, paths: set[_Path]) -> Iterator[_Path]:
    for path in paths:
        rest = path
        while rest[:1] == ("**",):
            yield rest
            rest = rest[1:]
        if not rest or fnmatchcase(key, rest[0]):
            yield rest[1:]
