"""What a document is found by: its terms, and the values of its metadata."""

from collections.abc import Iterable
from dataclasses import replace

from gistrank.dates import timestamp
from gistrank.documents import Document, filter_values
from gistrank.records import Enrichment, Entry, Facet, Field, Write
from gistrank.text.analysis import analyze


def filed(write: Write, document: Document, enrichment: Enrichment, fingerprint: str) -> Entry:
    """The entry of an enriched document, but for its tags. A stored enrichment has its terms already."""
    enrichment = replace(enrichment, tokens=enrichment.tokens or _tokens(document, enrichment))
    keywords: dict[Facet, list[str]] = {
        "meta": list(dict.fromkeys(filter_values({**enrichment.extra, **document.metadata}))),
        "lang": [enrichment.lang],
        "source": [write.synced] if write.synced else [],
    }
    published = None if document.published is None else timestamp(document.published)
    return Entry(write, enrichment, fingerprint, document.url, published, {}, keywords)


def _tokens(document: Document, enrichment: Enrichment) -> dict[Field, str]:
    def terms(texts: Iterable[str]) -> str:
        return " ".join(term for text in texts for term in analyze(text, enrichment.lang))

    keyphrases = enrichment.keyphrases
    aliases = [alias for keyphrase in keyphrases for alias in keyphrase.aliases]
    return {
        "title": terms([enrichment.title]),
        "text": terms([enrichment.text]),
        "keyphrases": terms([*document.tags, *(keyphrase.text for keyphrase in keyphrases)]),
        "aliases": terms(alias.text for alias in aliases if alias.kind != "similar"),
        "similar": terms(alias.text for alias in aliases if alias.kind == "similar"),
        "aside": terms([enrichment.aside]),
    }
