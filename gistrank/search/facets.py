"""Counts of tags and of metadata values. Each is the total that follows from choosing it, or no more."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

from gistrank.documents import FIELD_NAMES
from gistrank.ranking.copies import Copies
from gistrank.records import Facet
from gistrank.search.metadata import text_code
from gistrank.search.results import FacetValue
from gistrank.search.retrieval import Found
from gistrank.stores.protocol import Candidate, Filters, Generation

if TYPE_CHECKING:
    from gistrank.vocabulary.view import Tag, Vocabulary

MOST_SUSPECTS = 400  # that are read, to see how they fold
MOST_BANDS = 5000  # shared among the matches; with more, only the suspects that were read are counted
KEYS_TRIED, VALUES_TRIED = 30, 30
_NO_FACETS = {*FIELD_NAMES["url"], *FIELD_NAMES["published"], "format", "version"}


def facet_keys(generation: Generation, filters: Filters) -> list[str]:
    """The keys whose few commonest values divide most of their documents into groups; the commonest first."""
    keys = []
    for key, documents in generation.facet("key", filters=filters, min_count=4, limit=KEYS_TRIED).items():
        if key not in _NO_FACETS:
            shared = generation.facet(
                "meta", filters=filters, prefixes=[f"{key}="], min_count=2, limit=VALUES_TRIED
            )
            values = [keyword.removeprefix(f"{key}=") for keyword in shared]
            names = [value for value in values if value[:1].isalpha() and "://" not in value]
            if len(names) > 1 and 2 * len(names) > len(values) and 2 * sum(shared.values()) >= documents:
                keys.append(key)
    return keys


class Facets:
    """The store counts documents, where a total counts a hit and its copies once. So the suspects, which are
    the matches that share a band with another, are read and folded here as they would be there."""

    def __init__(self, generation: Generation, filters: Filters, found: Found) -> None:
        self._generation, self._filters, self._found = generation, filters, found

    def tags(self, vocabulary: "Vocabulary", limit: int) -> tuple["Tag", ...]:
        found, grouping = vocabulary.facets(self._found.matches, self._filters, limit), vocabulary.grouping()
        unshared = self._unshared("tag", [key for tag in found for key in grouping.members(tag.key)])
        tags = []
        for tag in found:
            count, exact = self._hits(tag.count, "tag", grouping.members(tag.key), unshared)
            tags.append(replace(tag, count=count, exact=exact))
        return tuple(sorted(tags, key=lambda tag: -tag.count))

    def values(self, key: str, limit: int, vocabulary: "Vocabulary") -> tuple[FacetValue, ...]:
        """Of a key that is filtered, only the values that the filter names: another would widen it."""
        if key == "tags":
            return tuple(FacetValue(tag.label, tag.count, tag.exact) for tag in self.tags(vocabulary, limit))
        prefix, query, filters = f"{key}=", self._found.matches, self._filters
        named = [
            v for facet, group in filters.keywords if facet == "meta" for v in group if v.startswith(prefix)
        ]
        counts = self._generation.facet(
            "meta",
            query=query,
            filters=filters,
            prefixes=None if named else [prefix],
            values=named or None,
            limit=limit,
        )
        starts = [text_code(key, keyword.removeprefix(prefix)) + "\t" for keyword in counts]
        written = (
            self._generation.facet("order", query=query, filters=filters, prefixes=starts) if counts else {}
        )
        labels = {
            label.casefold(): label for label in (value.split("\t", 2)[2] for value in reversed(written))
        }
        values, unshared = [], self._unshared("meta", list(counts))
        for keyword, documents in counts.items():
            value = keyword.removeprefix(prefix)
            count, exact = self._hits(documents, "meta", {keyword}, unshared)
            values.append(FacetValue(labels.get(value, value), count, exact))
        return tuple(sorted(values, key=lambda value: -value.count))

    def _hits(
        self,
        documents: int,
        facet: Facet,
        values: Collection[str],
        unshared: Callable[[Collection[str]], int],
    ) -> tuple[int, bool]:
        """The hits that so many matches with one of the values make, and whether that is exact."""
        found = self._found
        if not self._bands:
            return documents, not found.cut
        suspects, copies, linked, all_read = self._suspects
        held = self._metadata if facet == "meta" else {row: suspects[row].tags for row in linked}
        rows = [row for row, own in held.items() if any(value in own for value in values)]
        hits = len(copies.groups(rows))
        if not all_read:
            return max(hits + (unshared(values) if len(self._bands) < MOST_BANDS else 0), 1), False
        # Identical texts fold at any depth, and near copies only if the narrower pool takes them too.
        texts = {suspects[row].prints[0] for row in rows}
        certain = hits == len(texts) or all(suspects[row].id in found.pool for row in rows)
        return documents - len(rows) + hits, certain and not found.cut

    def _unshared(self, facet: Facet, asked: list[str]) -> Callable[[Collection[str]], int]:
        """Counts the matches that have one of some values and are no suspects. One request serves all of the
        `asked` values, each on its own."""
        generation, query = self._generation, self._found.matches
        each = cache(lambda: generation.facet(facet, query=query, filters=self._no_suspects, values=asked))

        def count(values: Collection[str]) -> int:
            if len(values) == 1:
                return each().get(next(iter(values)), 0)
            return generation.match(query, self._no_suspects.having(facet, values), 0).total

        return count

    @property
    def _no_suspects(self) -> Filters:
        return replace(self._filters, without=(*self._filters.without, ("band", self._bands)))

    @cached_property
    def _bands(self) -> frozenset[str]:
        if not self._found.folds:
            return frozenset()
        query, filters = self._found.matches, self._filters
        return frozenset(
            self._generation.facet("band", query=query, filters=filters, min_count=2, limit=MOST_BANDS)
        )

    @cached_property
    def _suspects(self) -> tuple[list[Candidate], Copies, list[int], bool]:
        """By id, as a pool is folded; the rows of those that are copies; and whether they are all."""
        generation, pool = self._generation, self._found.pool
        matched = generation.match(
            self._found.matches, self._filters.having("band", self._bands), MOST_SUSPECTS
        )
        read = {**generation.candidates([id for id in matched.ids if id not in pool]), **pool}
        suspects = [read[id] for id in sorted(matched.ids) if id in read]
        copies = Copies([one.tokens for one in suspects], [one.prints for one in suspects])
        return suspects, copies, copies.linked(), matched.total == len(matched.ids)

    @cached_property
    def _metadata(self) -> dict[int, Iterable[str]]:
        """The keywords of the suspects that are copies."""
        suspects, _, linked, _ = self._suspects
        rows = {suspects[row].id: row for row in linked}
        entries = self._generation.get(list(rows))
        return {row: entries[id].keywords.get("meta", ()) for id, row in rows.items() if id in entries}
