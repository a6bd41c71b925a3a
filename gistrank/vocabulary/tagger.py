"""Giving documents their tags: the editors', then the learned ones, then the discovered ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gistrank.documents import parse
from gistrank.records import Enrichment, Entry, PortalTag
from gistrank.stores.protocol import Generation, IndexRecord, Store
from gistrank.vocabulary import stamps
from gistrank.vocabulary.keywords import Name, Tagging, keyphrase_label, tag_keywords
from gistrank.vocabulary.listed import ListedTags
from gistrank.vocabulary.model.articles import Article, batches
from gistrank.vocabulary.model.editions import Edition
from gistrank.vocabulary.model.suggesting import Suggested, TagModel
from gistrank.vocabulary.rules import Rules

SHOWN, LEAST_ROOM = 8, 2  # discovered tags fill a document's tags up to so many, and may always add two
STAND_INS = 6  # keyphrases, where the portal has no discovered tags
LAST_RESORT = 2  # keyphrases, for a document that has no tag at all


@dataclass(frozen=True)
class Policy:
    """The rules and the model of one moment."""

    rules: Rules
    edition: Edition
    record: IndexRecord

    @cached_property
    def model(self) -> TagModel | None:
        return self.edition.model if self.edition.basis(self.record) else None

    @cached_property
    def stamp(self) -> str:
        return stamps.model_stamp(self.edition.number, self.rules.list_edition)

    @cached_property
    def kept(self) -> set[str]:
        """A rule may name a keyphrase that the model does not take for a tag. It is one all the same."""
        return self.rules.edited - (self.edition.keys if self.edition.basis(self.record) else set())

    def marks(self, id: str, keys: Iterable[str]) -> list[str]:
        """What a document with those keyphrases records, once it is up to date."""
        settled = [stamps.settled_stamp(id, self.rules.corrected(id))] if id in self.rules.settled else []
        return [self.stamp, *settled, *(stamps.KEPT + key for key in keys if key in self.kept)]

    def article(self, entry: Entry) -> Article:
        assert entry.enrichment and entry.write.source
        return Article.of(
            entry.enrichment, parse(entry.write.source).tags, self.rules.corrected(entry.write.id)
        )

    def tagged(self, entries: Sequence[Entry], *, suggesting: bool = False) -> list[Entry]:
        """Of live entries. House tags go to those with no tags of their own; when `suggesting`, to all."""
        done: list[Entry] = []
        for batch in batches(entries):
            articles = list(map(self.article, batch))
            wanted = [suggesting or not article.tags for article in articles]
            found = (
                self.model.suggest(articles, wanted) if self.model else [Suggested([], [], [])] * len(batch)
            )
            done += map(self._entry, batch, articles, found)
        return done

    def _entry(self, entry: Entry, article: Article, suggested: Suggested) -> Entry:
        assert entry.enrichment
        enrichment = entry.enrichment
        dismissed = {name.key for name, assigned in article.settled.items() if not assigned}
        others = [name for name in (*article.keyphrases, *suggested.retired) if name.key not in dismissed]
        tags = self._choose(enrichment, article, suggested, others)
        tags = [tag for tag in tags if tag.name.key not in dismissed]
        keywords = tag_keywords(tags, others, enrichment.keyphrases, enrichment.lang)
        marks = self.marks(entry.write.id, keywords["keyphrase"])
        keywords["tag_model"] = [*marks, stamps.EXAMPLE] if article.tags else marks
        return replace(
            entry,
            tags={name.key: name.label for name, _, _ in tags},
            keywords={**entry.keywords, **keywords},
            portal_tags=tuple(PortalTag(n.label, n.slug, round(sure, 3), origin) for n, sure, origin in tags),
        )

    def _choose(
        self, enrichment: Enrichment, article: Article, suggested: Suggested, others: Sequence[Name]
    ) -> list[Tagging]:
        """Corrections take no part in the choice, so that they leave the other tags alone."""
        chosen: dict[str, Tagging] = {}

        def add(tags: Iterable[Tagging], up_to: float = float("inf")) -> None:
            for tag in tags:
                if tag.name.key and len(chosen) < up_to:
                    chosen.setdefault(tag.name.key, tag)

        def plain(names: Iterable[Name]) -> list[Tagging]:
            """One document cannot show that a phrase is fit to publish: hence one half at most."""
            return [Tagging(n, min(max(article.keyphrases.get(n, 1), 0), 1) / 2, "discovered") for n in names]

        add(Tagging(name, 1.0, "editor") for name in (*article.tags, *self._listed.found_in(enrichment)))
        add(suggested.learned)
        add(suggested.discovered, max(SHOWN, len(chosen) + LEAST_ROOM))
        best = sorted(article.keyphrases, key=lambda name: -article.keyphrases[name])
        if self.model and len(self.model.fitness):
            add(plain(best), 0 if chosen else LAST_RESORT)
        else:
            add(plain(best[:STAND_INS]))
        added = (keyphrase for keyphrase in enrichment.keyphrases if keyphrase.text in enrichment.added)
        add(plain(Name.of(keyphrase_label(keyphrase), article.lang) for keyphrase in added))
        add(plain(name for name in others if name.key in self.kept))
        assigned = (name for name, is_assigned in article.settled.items() if is_assigned)
        chosen |= {name.key: Tagging(name, 1.0, "editor") for name in assigned}
        return sorted(chosen.values(), key=lambda tag: tag.origin != "editor")

    @cached_property
    def _listed(self) -> ListedTags:
        return ListedTags(self.rules.listed)


class Tagger:
    """Follows a store's rules and its tag model. Threads may share one."""

    def __init__(self, store: Store) -> None:
        self._store, self.shelf = store, store.shelf("tag-model")
        self._latest: tuple[int, Policy] | None = None

    def policy(self, generation: Generation) -> Policy:
        log, number = self._store.rules(), self.shelf.number()
        known, policy = self._latest or (0, Policy(Rules([]), Edition(0, b""), generation.record))
        if (known, policy.edition.number, policy.record) != (len(log), number, generation.record):
            rules = policy.rules if known == len(log) else Rules(log)
            edition = policy.edition if policy.edition.number == number else Edition(*self.shelf.read())
            policy = Policy(rules, edition, generation.record)
        self._latest = (len(log), policy)
        return policy

    def tagged(
        self, generation: Generation, entries: Sequence[Entry], stored: Mapping[str, Entry]
    ) -> list[Entry]:
        """The entries with their tags and tag facets. `stored` has the entries that they replace, by id."""
        policy = self.policy(generation)
        tagged = iter(policy.tagged([entry for entry in entries if entry.enrichment]))
        return [
            _noted(next(tagged), stored.get(entry.write.id), policy) if entry.enrichment else entry
            for entry in entries
        ]


def _noted(entry: Entry, before: Entry | None, policy: Policy) -> Entry:
    """Marked as new, if the model has yet to learn from it."""
    new, marks = stamps.new_stamps(policy.edition.number), list(entry.keywords["tag_model"])
    if (
        before
        and before.fingerprint == entry.fingerprint
        and new[0] not in before.keywords.get("tag_model", ())
    ):
        return entry
    marks += new if stamps.EXAMPLE in marks else new[:1]
    return replace(entry, keywords={**entry.keywords, "tag_model": marks})
