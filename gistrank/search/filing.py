"""What a document is found by: its terms, and the values of its metadata."""

from collections.abc import Iterable
from dataclasses import replace

from gistrank.dates import timestamp
from gistrank.documents import Document
from gistrank.ranking.copies import prints_of
from gistrank.records import Enrichment, Entry, Facet, Field, Write
from gistrank.search.metadata import keyword, leaves, order_keyword, text_code
from gistrank.text.analysis import analyze
from gistrank.text.identifiers import identifier_terms

MOST_ORDERED = 10_000  # values of one document that ranges and sorting see


def filed(write: Write, document: Document, enrichment: Enrichment, fingerprint: str) -> Entry:
    """The entry of an enriched document, but for its tags. A stored enrichment has its terms already."""
    enrichment = replace(enrichment, tokens=enrichment.tokens or _tokens(document, enrichment))
    values = list(leaves({**enrichment.extra, **document.metadata}))
    # A language is found as it was given, by its first part ("pt" for "pt-BR"), and as it was identified.
    given = [document.lang, document.lang.replace("_", "-").partition("-")[0]] if document.lang else []
    values += leaves({"lang": [*given, enrichment.lang]})
    ordered = [order_keyword(key, value) for key, value in values[:MOST_ORDERED] if value not in (None, "")]
    ordered += [text_code("title", " ".join(enrichment.title.split())) + "\t"] if enrichment.title else []
    prints = prints_of(enrichment.tokens)
    keywords: dict[Facet, list[str]] = {
        "meta": list(dict.fromkeys(keyword(key, value) for key, value in values)),
        "key": list(dict.fromkeys(key for key, _ in values)),
        "order": list(dict.fromkeys(ordered)),
        "text": prints[:1],
        "band": prints[1:],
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
    identifiers = identifier_terms(
        f"{enrichment.title} {enrichment.text} {enrichment.aside}", enrichment.lang
    )
    return {
        "title": terms([enrichment.title]),
        "text": terms([enrichment.text]),
        "keyphrases": terms([*document.tags, *(keyphrase.text for keyphrase in keyphrases)]),
        "aliases": terms(alias.text for alias in aliases if alias.kind != "similar"),
        "similar": terms(alias.text for alias in aliases if alias.kind == "similar"),
        "aside": " ".join([*analyze(enrichment.aside, enrichment.lang), *identifiers]),
    }
