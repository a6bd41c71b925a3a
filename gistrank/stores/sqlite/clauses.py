"""Queries and filters as SQL. Users' words travel only as parameters, and only as quoted FTS5 strings."""

from collections.abc import Iterable
from typing import Any

from gistrank.stores.protocol import Filters, Phrase, TermQuery
from gistrank.stores.sqlite.database import marks

Sql = tuple[str, list[Any]]


def expression(query: TermQuery) -> str:
    """The FTS5 expression. With nothing to match it is an empty phrase, which matches nothing."""
    fields = [field for field, weight in query.weights.items() if weight > 0]
    columns = " ".join(f"{field}_tokens" for field in fields)

    def any_of(phrases: Iterable[Phrase]) -> str:
        quoted = [
            '{%s}: "%s"' % (columns if len(phrase) == 1 else "title_tokens text_tokens", _escape(phrase))  # noqa: UP031
            for phrase in phrases
            if phrase and (fields or len(phrase) > 1)
        ]
        return f"({' OR '.join(quoted)})" if quoted else '""'

    if not query.required:
        return any_of(query.phrases)
    # FTS5 has no optional clause: a required group beside the scored phrases makes theirs always hold.
    scored = any_of(dict.fromkeys((*query.phrases, *query.required[0])))
    return " AND ".join([*map(any_of, query.required), scored])


def selection(g: int, filters: Filters, query: TermQuery | None = None) -> Sql | None:
    """A SELECT of each `doc` that passes and matches, once; None if every live document does."""
    parts: list[Sql] = []
    if query:
        parts.append((f"SELECT rowid FROM postings_{g} WHERE postings_{g} MATCH ?", [expression(query)]))
    for facet, values in filters.keywords:
        sql = f"SELECT DISTINCT doc FROM keywords_{g} WHERE facet = ? AND value IN ({marks(values)})"
        parts.append((sql, [facet, *values]))
    if filters.since is not None or filters.until is not None:
        since = float("-inf") if filters.since is None else filters.since
        until = float("inf") if filters.until is None else filters.until
        parts.append(
            (f"SELECT doc FROM entries_{g} WHERE live AND published BETWEEN ? AND ?", [since, until])
        )
    if filters.ids is not None:
        parts.append(
            (f"SELECT doc FROM entries_{g} WHERE +live AND id IN ({marks(filters.ids)})", [*filters.ids])
        )
    if not parts:
        return None
    return " INTERSECT ".join(sql for sql, _ in parts), [value for _, values in parts for value in values]


def _escape(phrase: Phrase) -> str:
    return " ".join(phrase).replace('"', '""').replace("\0", " ")
