"""An imported list of tags: finding its names in a document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gistrank.records import Enrichment
from gistrank.text.analysis import analyze
from gistrank.text.places import Locator
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.keywords import Name


class ListedTags:
    def __init__(self, names: Sequence[Name]) -> None:
        self._names = names
        self._by_language: dict[str, tuple[Locator, dict[tuple[str, ...], list[Name]]]] = {}

    def found_in(self, enrichment: Enrichment) -> list[Name]:
        """The names that the title or the text holds, in any inflection."""
        texts = (enrichment.title, enrichment.text) if self._names else ()
        return list(dict.fromkeys(name for text in texts for name in self._find(text, enrichment.lang)))

    def _find(self, text: str, lang: str) -> Iterator[Name]:
        locator, names = self._phrases(lang)
        for start, end, phrase in locator.find(text, lang):
            for name in names[phrase]:
                # Stems find the place; the key, which is stricter, tells "Windows" from "window".
                written = text[start:end]
                if tag_key(written, lang) == tag_key(name.label, lang) or written.lower() == name.label:
                    yield name

    def _phrases(self, lang: str) -> tuple[Locator, dict[tuple[str, ...], list[Name]]]:
        if lang not in self._by_language:
            names = defaultdict(list)
            for name in self._names:
                names[tuple(analyze(name.label, lang))].append(name)
            self._by_language[lang] = (Locator(names), names)
        return self._by_language[lang]
