"""Tags, metadata and dates as a user gives them, turned into a store's filters."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gistrank.dates import timestamp
from gistrank.documents import filter_value, utf8
from gistrank.errors import InputError, LimitError
from gistrank.records import Facet
from gistrank.stores.protocol import Filters
from gistrank.vocabulary.view import Vocabulary

MAX_CONDITIONS = 100  # tags and metadata keys; SQLite and OpenSearch both limit a query's clauses
MAX_VALUES = 10_000

Conditions = Mapping[str, Any] | Iterable[str]


def store_filters(
    vocabulary: Vocabulary, tags: Iterable[str], conditions: Conditions, since: object, until: object
) -> Filters:
    """Every tag must hold, and every key; of one key's values, any."""
    names = [tags] if isinstance(tags, str) else list(map(str, tags))
    wanted: dict[str, list[Any]] = defaultdict(list)
    for key, value in _pairs(conditions):
        wanted[key.strip().casefold()].append(value)
    names += map(str, wanted.pop("tags", []))
    if len(names) + len(wanted) > MAX_CONDITIONS or sum(map(len, wanted.values())) > MAX_VALUES:
        raise LimitError(
            f"a search takes {MAX_CONDITIONS} tags and filters, with {MAX_VALUES:,} values, at most"
        )
    utf8(json.dumps([names, wanted], ensure_ascii=False, default=str), "a tag or filter")
    ids = frozenset(map(str, wanted.pop("id"))) if "id" in wanted else None
    keywords: list[tuple[Facet, frozenset[str]]] = [("tag", vocabulary.keys(name)) for name in names]
    for key, values in wanted.items():
        if key == "lang":  # given or identified
            keywords.append(("lang", frozenset(str(value).lower().partition("-")[0] for value in values)))
        else:
            keywords.append(
                ("meta", frozenset(filter_value(key, v) for value in values for v in _readings(value)))
            )
    return Filters(
        tuple(keywords),
        None if since in (None, "") else timestamp(since, name="since"),
        None if until in (None, "") else timestamp(until, name="until", end=True),
        ids,
    )


def _pairs(conditions: Conditions) -> Iterator[tuple[str, Any]]:
    if isinstance(conditions, Mapping):
        for key, values in conditions.items():
            listed = values if isinstance(values, list | tuple | set | frozenset) else [values]
            if not listed:
                raise InputError(f"the filter {key!r:.60} has no values")
            yield from ((str(key), value) for value in listed)
        return
    for condition in [conditions] if isinstance(conditions, str) else conditions:
        key, equals, value = condition.partition("=")
        if not equals or not key.strip():
            raise InputError(f"a filter is KEY=VALUE, not {condition!r:.60}")
        yield key, value


def _readings(value: object) -> Iterator[object]:
    """A typed `2.50` means that text, or the number."""
    yield value if value is None or isinstance(value, int | float) else str(value)
    if isinstance(value, str) and re.fullmatch(r"-?\d+\.\d+", value.strip()):
        yield float(value)
