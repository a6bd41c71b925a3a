"""How an index is defined on the server. This is the stored format: `docs/opensearch.md` describes it."""

from dataclasses import asdict

from gistrank.records import FACETS, FIELDS, Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.dialect import Dialect
from gistrank.stores.protocol import IndexRecord

LIVE: Json = {"term": {"deleted": False}}

# A term holds at most 32,766 bytes, and a character takes up to four.
_KEYWORD = {"type": "keyword", "ignore_above": 8191}
_TERMS = {"type": "text", "analyzer": "whitespace"}
_PREFIXES = {"index_prefixes": {"min_chars": 2, "max_chars": 19}}
_WORD_STARTS = {
    "type": "text",
    "analyzer": "keyword",
    "index_options": "docs",
    "norms": False,
    "index_prefixes": {"min_chars": 3, "max_chars": 3},
}
_KEPT_ONLY = {"type": "object", "enabled": False}
_PROPERTIES: Json = {
    "id": {"type": "keyword"},
    "version": {"type": "long"},
    "deleted": {"type": "boolean"},
    # For users' own queries and dashboards.
    "title": {"type": "text"},
    "text": {"type": "text"},
    "url": _KEYWORD,
    "lang": _KEYWORD,
    "published": {"type": "date"},
    "tags": _KEYWORD,
    "portal_tags": {
        "properties": dict.fromkeys(("label", "slug", "origin"), _KEYWORD) | {"confidence": {"type": "float"}}
    },
    "keyphrases": _KEYWORD,
    "aliases": _KEYWORD,
    "key_sentences": {"type": "text", "index": False},
    # For gistrank's queries.
    "timestamp": {"type": "double"},  # `published` again, as a date holds only milliseconds
    "tokens": {"properties": dict.fromkeys(FIELDS, _TERMS) | {"title": _TERMS | _PREFIXES}},
    "facets": {"properties": dict.fromkeys(FACETS, _KEYWORD)},
    "orders": {"type": "nested", "properties": {"key": _KEYWORD, "value": _KEYWORD}},  # to sort by one key
    "words": _KEYWORD | {"fields": {"start": _WORD_STARTS}},
    "card": {"type": "binary", "doc_values": True},
    "size": {"type": "long", "index": False},
    "sender_versioned": {"type": "boolean", "index": False, "doc_values": False},
    # JSON in a string: the server would refuse empty keys and alter long numbers.
    "source": _KEPT_ONLY,
    "details": _KEPT_ONLY,
}


def generation_definition(
    record: IndexRecord, settings: Settings, write_alias: str, knn: bool, dialect: Dialect
) -> Json:
    passages = {"type": "nested", "properties": {"vector": dialect.vector_mapping(record.dimension)}}
    return {
        "settings": {
            "number_of_shards": settings.shards,
            **_replicas(settings),
            "refresh_interval": "1s",  # if unset, an idle shard stops refreshing and its next search waits
            "mapping.nested_objects.limit": 1_000_000,
            "max_terms_count": 10_000_000,
            "max_regex_length": 1_000_000,
            **(dialect.knn_settings if knn else {}),
        },
        "mappings": {
            "dynamic": "strict",
            "_meta": {"gistrank": {"record": asdict(record), "write_alias": write_alias, "knn": knn}},
            "properties": _PROPERTIES | ({"passages": passages} if knn else {}),
        },
        "aliases": {write_alias: {}},
    }


def public_alias() -> Json:
    """Hides tombstones, and refuses writes that would go round the enrichment."""
    return {"filter": LIVE, "is_write_index": False}


def rules_definition(settings: Settings) -> Json:
    return {
        "settings": {"number_of_shards": 1, **_replicas(settings)},
        "mappings": {"dynamic": "strict", "properties": {"position": {"type": "long"}, "rule": _KEPT_ONLY}},
    }


def _replicas(settings: Settings) -> Json:
    if settings.replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"number_of_replicas": settings.replicas}
