"""Tags, metadata and dates as a user gives them, turned into a store's filters."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gistrank.dates import timestamp
from gistrank.documents import utf8
from gistrank.errors import InputError, LimitError
from gistrank.records import Facet
from gistrank.search.metadata import as_number, coded, keyword, plain_key
from gistrank.stores.protocol import Filters
from gistrank.vocabulary.view import Vocabulary

MAX_CONDITIONS = 100  # tags and metadata keys; SQLite and OpenSearch both limit a query's clauses
MAX_VALUES = 10_000
_OPERATORS = {"=": "is", "!=": "not", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}
_CONDITION = re.compile(r"([^=<>]*?[^=<>\s!])\s*(!=|[<>]=?|=)(?![=<>]+\s*[-\d]|=\w)(.*)", re.DOTALL)

Conditions = Mapping[str, Any] | Iterable[str]
Bounds = Sequence[tuple[str, Any]]  # such as ("gte", 300)


def store_filters(
    vocabulary: Vocabulary,
    tags: Iterable[str] = (),
    filters: Conditions = (),
    since: object = None,
    until: object = None,
) -> Filters:
    """Every tag must hold, and every key; of one key's values, any; of its bounds, all."""
    names = [tags] if isinstance(tags, str) else list(map(str, tags or ()))
    wanted: dict[str, list[Any]] = defaultdict(list)
    barred: dict[str, list[Any]] = defaultdict(list)
    bounds: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    conditions = list(_conditions(filters or ()))
    for key, operator, value in conditions:
        if operator in ("is", "not"):
            (wanted if operator == "is" else barred)[key].append(value)
        else:
            bounds[key].append((operator, value))
    names += map(str, wanted.pop("tags", []))
    if len(names) + len(wanted) + len(barred) + len(bounds) > MAX_CONDITIONS or len(conditions) > MAX_VALUES:
        raise LimitError(
            f"a search takes {MAX_CONDITIONS} tags and filters, with {MAX_VALUES:,} values, at most"
        )
    utf8(json.dumps([names, conditions], ensure_ascii=False, default=str), "a tag or filter")
    if "id" in barred or bounds.keys() & {"id", "tags"}:
        raise InputError("the filter `id` takes only =, and `tags` only = and !=")
    ids = frozenset(map(str, wanted.pop("id"))) if "id" in wanted else None
    without = [vocabulary.filter(str(name)) for name in barred.pop("tags", [])]
    dates = bounds.pop("published", [])
    ends = [("gte", since, "since"), ("lte", until, "until"), *((op, at, "published") for op, at in dates)]
    first, last = _between(
        (op, timestamp(at, name=name, end=op in ("lte", "gt")))
        for op, at, name in ends
        if name == "published" or at not in (None, "")
    )
    return Filters(
        keywords=(*(vocabulary.filter(name) for name in names), *map(_values, wanted.items())),
        since=first if first > -math.inf else None,
        until=last if last < math.inf else None,
        ids=ids,
        ranges=tuple(_ranges(key, ends) for key, ends in bounds.items()),
        without=(*without, *map(_values, barred.items())),
    )


def among(filters: Filters, ids: Iterable[str]) -> Filters:
    """The filters, narrowed to these documents."""
    return replace(filters, ids=frozenset(ids) if filters.ids is None else filters.ids.intersection(ids))


def keys_of(groups: Iterable[tuple[Facet, frozenset[str]]]) -> list[str]:
    return [min(values).partition("=")[0] for facet, values in groups if facet == "meta"]


def _conditions(filters: Conditions) -> Iterator[tuple[str, str, Any]]:
    if not isinstance(filters, Mapping):
        for condition in [filters] if isinstance(filters, str) else filters:
            if not isinstance(condition, str) or not (found := _CONDITION.fullmatch(condition)):
                raise InputError(
                    f"a filter is KEY=VALUE, or has !=, >, >=, < or <= there; not {condition!r:.60}"
                )
            yield plain_key(found[1]), _OPERATORS[found[2]], found[3]
        return
    for key, given in filters.items():
        operations = given if isinstance(given, Mapping) else {"is": given}
        if not operations or not operations.keys() <= set(_OPERATORS.values()):
            raise InputError(
                f"the filter {key!r:.60} takes gt, gte, lt, lte and not; a nested key is written a.b"
            )
        for operator, values in operations.items():
            listed = values if isinstance(values, list | tuple | set | frozenset) else [values]
            if not listed:
                raise InputError(f"the filter {key!r:.60} has no values")
            yield from ((plain_key(str(key)), operator, value) for value in listed)


def _values(condition: tuple[str, list[Any]]) -> tuple[Facet, frozenset[str]]:
    key, values = condition
    readings = [value if value is None or isinstance(value, int | float) else str(value) for value in values]
    # A typed `2.50` means that text, or the number.
    readings += [float(v) for v in readings if isinstance(v, str) and re.fullmatch(r"-?\d+\.\d+", v.strip())]
    return "meta", frozenset(keyword(key, value) for value in readings)


def _ranges(key: str, bounds: Bounds) -> tuple[tuple[str, str], ...]:
    """As numbers, as dates, or both ways: 2024 is a number and a year."""
    readings = {}
    if len(numbers := [(op, n) for op, value in bounds if (n := as_number(value)) is not None]) == len(
        bounds
    ):
        readings["n"] = _between(numbers)
    if all(as_number(value) is None or re.fullmatch(r"[12]\d{3}", str(value).strip()) for _, value in bounds):
        with suppress(InputError):
            readings["d"] = _between((op, timestamp(value, end=op in ("lte", "gt"))) for op, value in bounds)
    if not readings:
        given = ", ".join(repr(value) for _, value in bounds)
        raise InputError(f"the filter {key!r:.60} needs numbers, or dates as YYYY-MM-DD, not {given:.80}")
    return tuple((coded(key, kind, low), coded(key, kind, high)) for kind, (low, high) in readings.items())


def _between(bounds: Iterable[tuple[str, float]]) -> tuple[float, float]:
    """The least and the greatest value that pass."""
    low, high = -math.inf, math.inf
    for operator, bound in bounds:
        if operator.startswith("gt"):
            low = max(low, math.nextafter(bound, math.inf) if operator == "gt" else bound)
        else:
            high = min(high, math.nextafter(bound, -math.inf) if operator == "lt" else bound)
    return low, high
