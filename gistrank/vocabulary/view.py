"""The portal's tags as readers see them: merged, named, counted, and with editors' rules applied."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from gistrank.errors import NotFoundError
from gistrank.records import Entry, Facet, Json, Keyphrase, PortalTag
from gistrank.stores.protocol import NO_FILTERS, Filters, Generation, Store, TermQuery
from gistrank.stores.retrying import outlasts_reindex
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.counting import Tag as Tag
from gistrank.vocabulary.counting import count_tags, name_tags
from gistrank.vocabulary.grouping import Grouping
from gistrank.vocabulary.keywords import keyphrase_label
from gistrank.vocabulary.rules import Rules, plain_query
from gistrank.vocabulary.settings import VocabularySettings
from gistrank.vocabulary.widening import widen

_SIMILAR_PAIRS = 5000  # the commonest pairs that suggestions are drawn from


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
        if cached and cached[0] == revision:
            return cached[1]
        log = self._store.rules()
        if len(log) != self._rules[0]:
            self._rules = (len(log), Rules(log))
        rules = self._rules[1]
        if not (cached and cached[1].serves(generation, rules)):
            cached = self._cached = (revision, Grouping(generation, rules))
        return cached[1]

    @outlasts_reindex
    def tags(
        self, min_count: int | None = None, limit: int | None = None, filters: Filters = NO_FILTERS
    ) -> list[Tag]:
        """The published tags, commonest first. Here and below, only documents that pass `filters` count."""
        grouping = self.grouping()
        counts = count_tags(grouping, filters=filters, min_count=min_count or self._min_count, limit=limit)
        return name_tags(grouping, counts, filters)

    def facets(self, query: TermQuery | None, filters: Filters, limit: int) -> list[Tag]:
        """The commonest published tags of the matching documents, counted among those."""
        grouping = self.grouping()
        among = count_tags(grouping, query=query, filters=filters, limit=3 * limit)
        published = count_tags(grouping, heads=among, min_count=self._min_count)
        best = [(head, count) for head, count in among.items() if head in published][:limit]
        return name_tags(grouping, dict(best), filters)

    @outlasts_reindex
    def complete(self, prefix: str, limit: int = 10, filters: Filters = NO_FILTERS) -> list[Tag]:
        """Published tags with a name that starts so."""
        grouping = self.grouping()
        typed = "".join(filter(str.isalnum, prefix.lower()))
        starts = tuple({typed, *(tag_key(prefix, lang) for lang in grouping.languages)} - {""})
        keys = list(grouping.generation.facet("tag", prefixes=starts, filters=filters, limit=5 * limit))
        merged = grouping.merged.values() if filters == NO_FILTERS else [grouping.rules.labelled]
        keys += [key for members in merged for key in members if key.startswith(starts)]
        heads = set(map(grouping.head, keys))
        counts = count_tags(grouping, heads=heads, filters=filters, min_count=self._min_count, limit=limit)
        return name_tags(grouping, counts, filters)

    @outlasts_reindex
    def get(self, name: str, filters: Filters = NO_FILTERS) -> Tag:
        """The tag with this label, alias or slug, even an old slug; published or not."""
        grouping = self.grouping()
        head = self._head(grouping, name)
        count = grouping.count(head, filters)
        if not count and filters != NO_FILTERS:
            raise _unknown(name)
        return name_tags(grouping, {head: count}, filters)[0]

    @outlasts_reindex
    def blocked(self, filters: Filters = NO_FILTERS) -> list[Tag]:
        grouping = self.grouping()
        heads = sorted(grouping.rules.blocked & grouping.rules.members.keys())
        counts = {head: grouping.count(head, filters) for head in heads}
        return name_tags(grouping, {h: n for h, n in counts.items() if n or filters == NO_FILTERS}, filters)

    @outlasts_reindex
    def related(self, name: str, limit: int = 10, filters: Filters = NO_FILTERS) -> list[Tag]:
        """Tags that share documents with this one, by shared / sqrt(own count): common tags do not win."""
        grouping = self.grouping()
        head = self._head(grouping, name)
        facet, keys = grouping.address(head, filters)
        shared = count_tags(grouping, filters=filters.having(facet, keys), limit=10 * limit + 1)
        counts = count_tags(
            grouping, heads=shared.keys() - {head}, filters=filters, min_count=self._min_count
        )
        best = sorted(counts, key=lambda other: -shared[other] / math.sqrt(counts[other]))[:limit]
        return name_tags(grouping, {other: counts[other] for other in best}, filters)

    @outlasts_reindex
    def suggestions(self, limit: int = 20) -> list[Suggestion]:
        grouping = self.grouping()
        pairs: Counter[tuple[str, ...]] = Counter()
        for pair, count in grouping.generation.facet("similar", limit=_SIMILAR_PAIRS).items():
            pairs[tuple(sorted(map(grouping.head, pair.split("|"))))] += count
        for names in grouping.rules.distinct:
            del pairs[tuple(sorted(grouping.head(name.key) for name in names))]
        counts = count_tags(grouping, heads={head for pair in pairs for head in pair})
        best = [pair for pair, _ in pairs.most_common() if len(counts.keys() & set(pair)) == 2][:limit]
        heads = {head: counts[head] for pair in best for head in pair}
        tags = dict(zip(heads, name_tags(grouping, heads), strict=True))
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
    def filter(self, name: str) -> tuple[Facet, frozenset[str]]:
        """The group of `Filters.keywords` that a tag filter means. It also reaches a former tag."""
        keys, grouping = self.keys(name), self.grouping()
        return grouping.address(grouping.head(min(keys))) if keys else ("tag", keys)

    def pinned(self, query: str) -> Sequence[str]:
        """The ids that editors put first for this query."""
        return self.grouping().rules.pins.get(plain_query(query), ())

    def portal_tags(self, entry: Entry) -> list[PortalTag]:
        """A document's stored tags, as shown, each with its confidence and origin."""
        grouping = self.grouping()
        stored = dict(zip(entry.tags, entry.portal_tags, strict=True)) if entry.portal_tags else {}
        shown = []
        for key, label in self._shown({key: tag.label for key, tag in stored.items()}, grouping).items():
            slug = (
                stored[key].slug
                if label == stored[key].label
                else grouping.rules.names[grouping.head(key)].slug
            )
            shown.append(stored[key]._replace(label=label, slug=slug))
        return shown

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
        raise _unknown(name)


def _unknown(name: str) -> NotFoundError:
    return NotFoundError(f"no tag is called {name!r:.100}")
