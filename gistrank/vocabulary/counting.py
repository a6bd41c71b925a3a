"""Counting the documents of merged tags, and choosing each tag's label."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field

from gistrank.records import Json
from gistrank.stores.protocol import NO_FILTERS, Filters, TermQuery
from gistrank.vocabulary.grouping import Grouping
from gistrank.vocabulary.keywords import Name


@dataclass(frozen=True, slots=True)
class Tag:
    slug: str
    label: str
    count: int
    aliases: tuple[str, ...] = ()
    blocked: bool = False
    exact: bool = True  # False: the count is a lower bound
    key: str = field(default="", repr=False, compare=False)  # of the name that heads it

    def to_json(self) -> Json:
        return {name: value for name, value in asdict(self).items() if name != "key"} | {
            "aliases": list(self.aliases)
        }


def count_tags(
    grouping: Grouping,
    *,
    query: TermQuery | None = None,
    filters: Filters = NO_FILTERS,
    heads: Iterable[str] | None = None,
    min_count: int = 1,
    limit: int | None = None,
) -> dict[str, int]:
    """Head -> documents, for tags that are shown; the commonest first. A document counts once for a tag."""
    generation, rules = grouping.generation, grouping.rules
    if heads is None:
        merged = [key for members in grouping.merged.values() for key in members]
        counts = generation.facet("tag", query=query, filters=filters, values=merged) if merged else {}
        if not rules.only_listed:
            most = limit and limit + len(counts)
            counts |= generation.facet("tag", query=query, filters=filters, min_count=min_count, limit=most)
    else:
        keys = [key for head in heads for key in grouping.members(head)]
        counts = generation.facet("tag", query=query, filters=filters, values=keys)
    parts: dict[str, list[int]] = {}
    for key, count in counts.items():
        parts.setdefault(grouping.head(key), []).append(count)
    # The sum of a tag's parts bounds its count, so only the tags that can reach the top are counted exactly.
    cut = (
        max([0, *sorted((max(part) for head, part in parts.items() if rules.shows(head)))[-limit:][:1]])
        if limit
        else 0
    )
    totals = {}
    for head, part in parts.items():
        least = 1 if head in rules.listed_heads else min_count
        if rules.shows(head) and sum(part) >= max(least, cut):
            members = filters.having("tag", grouping.members(head))
            total = part[0] if len(part) == 1 else generation.match(query, members, 0).total
            if total >= least:
                totals[head] = total
    return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:limit])


def name_tags(grouping: Grouping, counts: Mapping[str, int], filters: Filters = NO_FILTERS) -> list[Tag]:
    """The label is an editor's, else the commonest form. The slug is the least, which seldom changes.

    Under a filter, a spelling comes from a document that passes it, or is the label that an editor chose.
    """
    rules, unfenced = grouping.rules, filters == NO_FILTERS
    forms = grouping.forms([key for head in counts for key in grouping.members(head)], filters)
    tags = []
    for head, count in counts.items():
        members = sorted(grouping.members(head))
        written = [name for key in members for name, _ in forms[key].most_common()]
        names = [name for name in written if name.key == head]
        if head in rules.labelled or (not names and head in rules.names):
            names = [rules.names[head]]
        names = names or written[:1] or [Name(head, head, head.upper())]
        others = [name.label for name in written]
        for key in members if unfenced else ():
            others += [rules.names[key].label] if key in rules.names else []
            others += [found.acronym for found in grouping.expansions.get(key, {}).values() if key != head]
        label = names[0].label
        aliases = {
            other.casefold(): other for other in reversed(others) if other.casefold() != label.casefold()
        }
        slug = min(name.slug for name in names)
        tags.append(Tag(slug, label, count, tuple(sorted(aliases.values())), head in rules.blocked, key=head))
    return tags
