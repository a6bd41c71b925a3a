"""An imported list of tags: finding its names in a document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gistrank.records import Enrichment
from gistrank.text.analysis import analyze, tokens
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.keywords import Name


class ListedTags:
    def __init__(self, names: Sequence[Name]) -> None:
        self.names = names
        self._by_language: dict[str, dict[str, list[tuple[list[str], Name]]]] = {}

    def found_in(self, enrichment: Enrichment) -> list[str]:
        """The labels that the title or the text holds, in any inflection."""
        if not self.names:
            return []
        found = (
            name for text in (enrichment.title, enrichment.text) for name in self._find(text, enrichment.lang)
        )
        return list(dict.fromkeys(name.label for name in found))

    def _find(self, text: str, lang: str) -> Iterator[Name]:
        phrases, words = self._phrases(lang), tokens(text, lang)
        terms = [word.term for word in words]
        for start, term in enumerate(terms):
            for phrase, name in phrases.get(term, ()):
                end = start + len(phrase)
                # Stems find the place; the key, which is stricter, tells "Windows" from "window".
                if terms[start:end] == phrase:
                    written = text[words[start].start : words[end - 1].end]
                    if tag_key(written, lang) == tag_key(name.label, lang) or written.lower() == name.label:
                        yield name

    def _phrases(self, lang: str) -> dict[str, list[tuple[list[str], Name]]]:
        """Each name's terms, by the first of them."""
        if lang not in self._by_language:
            phrases = defaultdict(list)
            for name in self.names:
                if phrase := analyze(name.label, lang):
                    phrases[phrase[0]].append((phrase, name))
            self._by_language[lang] = dict(phrases)
        return self._by_language[lang]
