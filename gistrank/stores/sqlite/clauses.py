"""Queries and filters as SQL. Users' words travel only as parameters, and only as quoted FTS5 strings."""

from collections.abc import Iterable
from typing import Any

from gistrank.records import Facet, Field
from gistrank.stores.protocol import Filters, Phrase, TermQuery
from gistrank.stores.sqlite.database import marks

Sql = tuple[str, list[Any]]
_ORDERED: tuple[Field, ...] = ("title", "text", "aside")


def expression(query: TermQuery) -> str:
    """The FTS5 expression. With nothing to match it is an empty phrase, which matches nothing."""
    fields = [field for field, weight in query.weights.items() if weight > 0]
    columns = " ".join(f"{field}_tokens" for field in fields)
    ordered = " ".join(f"{field}_tokens" for field in _ORDERED if field != "aside" or field in fields)

    def any_of(phrases: Iterable[Phrase]) -> str:
        quoted = [
            '{%s}: "%s"' % (columns if len(phrase) == 1 else ordered, _escape(phrase))  # noqa: UP031
            for phrase in phrases
            if phrase and (fields or len(phrase) > 1)
        ]
        return f"({' OR '.join(quoted)})" if quoted else '""'

    if not query.required:
        return any_of(query.phrases)
    # FTS5 has no optional clause: a required group beside the scored phrases makes theirs always hold.
    scored = any_of(dict.fromkeys((*query.phrases, *query.required[0])))
    return " AND ".join([*map(any_of, query.required), scored])


def favoured(query: TermQuery) -> str:
    groups = [[f'"{_escape((term,))}"' for term in group] for group in query.favoured]
    groups[-1] += [f'"{_escape((query.unfinished,))}"*'] if query.unfinished else []
    return " AND ".join(f"title_tokens: ({' OR '.join(group)})" for group in groups)


def selection(g: int, filters: Filters, query: TermQuery | None = None) -> Sql | None:
    """A SELECT of each `doc` that passes and matches, once; None if every live document does."""
    parts: list[Sql] = []
    postings = f"SELECT rowid FROM postings_{g} WHERE postings_{g} MATCH ?"
    if query and query.also:  # a compound SELECT is read from left to right
        parts.append((f"{postings} UNION {_named(g, query.also)[0]}", [expression(query), *query.also]))
    elif query:
        parts.append((postings, [expression(query)]))
    parts += [_having(g, facet, values) for facet, values in filters.keywords]
    for ranges in filters.ranges:
        one = f"SELECT doc FROM keywords_{g} WHERE facet = 'order' AND value BETWEEN ? AND ?"
        sql = f"SELECT DISTINCT doc FROM ({' UNION ALL '.join([one] * len(ranges))})"
        parts.append((sql, [end for ends in ranges for end in ends]))
    if filters.since is not None or filters.until is not None:
        since = float("-inf") if filters.since is None else filters.since
        until = float("inf") if filters.until is None else filters.until
        parts.append(
            (f"SELECT doc FROM entries_{g} WHERE live AND published BETWEEN ? AND ?", [since, until])
        )
    if filters.ids is not None:
        parts.append(_named(g, filters.ids))
    barred = [_having(g, facet, values) for facet, values in filters.without]
    if filters.unwanted:
        barred.append((postings, [expression(TermQuery(filters.unwanted, dict.fromkeys(_ORDERED, 1)))]))
    if not parts and not barred:
        return None
    kept = " INTERSECT ".join(sql for sql, _ in parts) or f"SELECT doc FROM entries_{g} WHERE live"
    sql = " EXCEPT ".join([kept, *(sql for sql, _ in barred)])
    return sql, [value for _, values in parts + barred for value in values]


def _having(g: int, facet: Facet, values: frozenset[str]) -> Sql:
    return f"SELECT DISTINCT doc FROM keywords_{g} WHERE facet = ? AND value IN ({marks(values)})", [
        facet,
        *values,
    ]


def _named(g: int, ids: frozenset[str]) -> Sql:
    return f"SELECT doc FROM entries_{g} WHERE +live AND id IN ({marks(ids)})", [*ids]


def _escape(phrase: Phrase) -> str:
    return " ".join(phrase).replace('"', '""').replace("\0", " ")
