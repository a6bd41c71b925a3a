"""Giving stored documents their tags."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from gistrank.documents import parse
from gistrank.records import Entry
from gistrank.stores.protocol import Generation, Store
from gistrank.vocabulary.keywords import tag_keywords
from gistrank.vocabulary.listed import ListedTags
from gistrank.vocabulary.rules import Rules
from gistrank.vocabulary.settings import VocabularySettings


class Tagger:
    def __init__(self, store: Store, settings: VocabularySettings) -> None:
        self._store, self._listed = store, (0, ListedTags([]))

    def tagged(
        self, generation: Generation, entries: Sequence[Entry], stored: Mapping[str, Entry]
    ) -> list[Entry]:
        if len(log := self._store.rules()) != self._listed[0]:
            self._listed = (len(log), ListedTags(Rules(log).listed))
        return [self._tagged(entry) for entry in entries]

    def retag(self, generation: Generation) -> None:
        """Look for the imported list's names in every stored document. Nothing is encoded."""
        entries = generation.scan()
        while batch := list(islice(entries, 64)):
            pairs = zip(batch, self.tagged(generation, batch, {}), strict=True)
            generation.write([new for old, new in pairs if new.tags != old.tags], rewrite=True, refresh=False)
        generation.refresh()

    def _tagged(self, entry: Entry) -> Entry:
        if not entry.write.source or not (enrichment := entry.enrichment):
            return entry
        labels = [*parse(entry.write.source).tags, *self._listed[1].found_in(enrichment)]
        tags, keywords = tag_keywords(labels, enrichment.keyphrases, enrichment.lang)
        return replace(entry, tags=tags, keywords={**entry.keywords, **keywords})
