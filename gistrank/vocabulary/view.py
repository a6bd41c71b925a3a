"""The portal's tags as readers see them: merged, named, counted, and with editors' rules applied."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from gistrank.errors import NotFoundError
from gistrank.records import Json, Keyphrase
from gistrank.stores.protocol import NO_FILTERS, Filters, Generation, Store, TermQuery
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.grouping import Grouping, having
from gistrank.vocabulary.keywords import Name, keyphrase_label
from gistrank.vocabulary.rules import Rules
from gistrank.vocabulary.settings import VocabularySettings
from gistrank.vocabulary.widening import widen

_SIMILAR_PAIRS = 5000  # the commonest pairs that suggestions are drawn from


@dataclass(frozen=True, slots=True)
class Tag:
    slug: str
    label: str
    count: int
    aliases: tuple[str, ...] = ()
    blocked: bool = False

    def to_json(self) -> Json:
        return asdict(self) | {"aliases": list(self.aliases)}


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A merge to consider: in `documents` documents, one was a `similar` alias of the other."""

    tag: Tag
    into: Tag
    documents: int

    def to_json(self) -> Json:
        return {"tag": self.tag.to_json(), "into": self.into.to_json(), "documents": self.documents}


class Vocabulary:
    def __init__(self, store: Store, live: Callable[[], Generation], settings: VocabularySettings) -> None:
        self._store, self._live = store, live
        self._min_count = settings.min_count
        self._rules = (0, Rules([]))
        self._cached: tuple[Hashable, Grouping] | None = None

    def grouping(self) -> Grouping:
        generation = self._live()
        revision = (generation.record, generation.revision())
        cached = self._cached
        if not cached or cached[0] != revision:
            log = self._store.rules()
            if len(log) != self._rules[0]:
                self._rules = (len(log), Rules(log))
            cached = self._cached = (revision, Grouping(generation, self._rules[1]))
        return cached[1]

    @outlasts_reindex
    def tags(self, min_count: int | None = None, limit: int | None = None) -> list[Tag]:
        """The published tags, commonest first."""
        grouping = self.grouping()
        return _tags(grouping, _count(grouping, min_count=min_count or self._min_count, limit=limit))

    def facets(self, query: TermQuery | None, filters: Filters, limit: int) -> list[Tag]:
        """The commonest published tags of the matching documents, counted among those."""
        grouping = self.grouping()
        among = _count(grouping, query=query, filters=filters, limit=3 * limit)
        published = _count(grouping, heads=among, min_count=self._min_count)
        return _tags(grouping, {head: count for head, count in among.items() if head in published})[:limit]

    @outlasts_reindex
    def complete(self, prefix: str, limit: int = 10) -> list[Tag]:
        """Published tags with a name that starts so."""
        grouping = self.grouping()
        typed = "".join(filter(str.isalnum, prefix.lower()))
        starts = tuple({typed, *(tag_key(prefix, lang) for lang in grouping.languages)} - {""})
        keys = list(grouping.generation.facet("tag", prefixes=starts, limit=5 * limit))
        keys += [key for members in grouping.merged.values() for key in members if key.startswith(starts)]
        heads = set(map(grouping.head, keys))
        return _tags(grouping, _count(grouping, heads=heads, min_count=self._min_count, limit=limit))

    @outlasts_reindex
    def get(self, name: str) -> Tag:
        """The tag with this label, alias or slug, even an old slug; published or not."""
        grouping = self.grouping()
        head = self._head(grouping, name)
        count = grouping.generation.match(None, having(grouping.members(head)), 0).total
        return _tags(grouping, {head: count})[0]

    @outlasts_reindex
    def blocked(self) -> list[Tag]:
        rules = self.grouping().rules
        return [self.get(rules.names[head].label) for head in sorted(rules.blocked & rules.members.keys())]

    @outlasts_reindex
    def related(self, name: str, limit: int = 10) -> list[Tag]:
        """Tags that share documents with this one, by shared / sqrt(own count): common tags do not win."""
        grouping = self.grouping()
        head = self._head(grouping, name)
        shared = _count(grouping, filters=having(grouping.members(head)), limit=10 * limit + 1)
        counts = _count(grouping, heads=shared.keys() - {head}, min_count=self._min_count)
        best = sorted(counts, key=lambda other: -shared[other] / math.sqrt(counts[other]))[:limit]
        return _tags(grouping, {other: counts[other] for other in best})

    @outlasts_reindex
    def suggestions(self, limit: int = 20) -> list[Suggestion]:
        grouping = self.grouping()
        pairs: Counter[tuple[str, ...]] = Counter()
        for pair, count in grouping.generation.facet("similar", limit=_SIMILAR_PAIRS).items():
            pairs[tuple(sorted(map(grouping.head, pair.split("|"))))] += count
        counts = _count(grouping, heads={head for pair in pairs for head in pair})
        best = [pair for pair, _ in pairs.most_common() if len(counts.keys() & set(pair)) == 2][:limit]
        heads = {head: counts[head] for pair in best for head in pair}
        tags = dict(zip(heads, _tags(grouping, heads), strict=True))
        ordered = ((sorted(pair, key=counts.__getitem__), pairs[pair]) for pair in best)
        return [Suggestion(tags[rare], tags[common], count) for (rare, common), count in ordered]

    def keys(self, name: str) -> frozenset[str]:
        """The stored keys that a tag filter means; none for an unknown or a hidden tag."""
        grouping = self.grouping()
        found = grouping.find(name)
        if not found or not grouping.rules.shows(head := grouping.head(found.key)):
            return frozenset()
        return frozenset(grouping.members(head))

    @outlasts_reindex
    def labels(self, tags: Mapping[str, str], grouping: Grouping | None = None) -> list[str]:
        """A document's stored tags, as shown. One `grouping` serves a page of documents."""
        return list(self._shown(tags, grouping).values())

    @outlasts_reindex
    def keyphrases(self, keyphrases: Sequence[Keyphrase], lang: str) -> list[Keyphrase]:
        """A document's stored keyphrases, as shown."""
        if not self.grouping().rules.heads:
            return list(keyphrases)
        keyed = {tag_key(keyphrase_label(keyphrase), lang): keyphrase for keyphrase in keyphrases}
        shown = self._shown({key: keyphrase.text for key, keyphrase in keyed.items()})
        return [replace(keyed[key], text=label) for key, label in shown.items()]

    def widen(self, query: str) -> list[str]:
        return widen(self.grouping(), query)

    def _shown(self, tags: Mapping[str, str], grouping: Grouping | None = None) -> Mapping[str, str]:
        """Each tag once. It keeps the document's own wording unless an editor merged or renamed it."""
        grouping = grouping or self.grouping()
        rules = grouping.rules
        if not rules.heads:
            return tags
        shown: dict[str, tuple[str, str]] = {}
        for key, label in tags.items():
            if rules.shows(head := grouping.head(key)):
                edited = head in rules.labelled or len(rules.members.get(head, ())) > 1
                shown.setdefault(head, (key, rules.names[head].label if edited else label))
        return dict(shown.values())

    def _head(self, grouping: Grouping, name: str) -> str:
        if found := grouping.find(name):
            return grouping.head(found.key)
        raise NotFoundError(f"no tag is called {name!r:.100}")


def _count(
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
            members = having(grouping.members(head), filters)
            total = part[0] if len(part) == 1 else generation.match(query, members, 0).total
            if total >= least:
                totals[head] = total
    return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0]))[:limit])


def _tags(grouping: Grouping, counts: Mapping[str, int]) -> list[Tag]:
    """The label is an editor's, else the commonest form. The slug is the least, which seldom changes."""
    rules = grouping.rules
    forms = grouping.forms([key for head in counts for key in grouping.members(head)])
    tags = []
    for head, count in counts.items():
        names: list[Name] = [name for name, _ in forms[head].most_common()]
        if head in rules.labelled or not names:
            names = [rules.names.get(head) or Name(head, head, head.upper())]
        others = []
        for key in sorted(grouping.members(head)):
            others += [name.label for name, _ in forms[key].most_common()]
            others += [rules.names[key].label] if key in rules.names else []
            others += [found.acronym for found in grouping.expansions.get(key, {}).values() if key != head]
        label = names[0].label
        aliases = {
            other.casefold(): other for other in reversed(others) if other.casefold() != label.casefold()
        }
        slug = min(name.slug for name in names)
        tags.append(Tag(slug, label, count, tuple(sorted(aliases.values())), head in rules.blocked))
    return tags
