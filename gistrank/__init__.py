"""Keyphrase tagging, ingest and diversified search. Each name loads its module when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gistrank.documents import Document
    from gistrank.errors import GistrankError
    from gistrank.index import Index
    from gistrank.ingest.api import enrich, key_sentences, keyphrases, query_vector
    from gistrank.records import Alias, Keyphrase
    from gistrank.search.rerank import rerank

__all__ = [
    "Alias",
    "Document",
    "GistrankError",
    "Index",
    "Keyphrase",
    "enrich",
    "key_sentences",
    "keyphrases",
    "query_vector",
    "rerank",
]

_MODULES = {
    "Alias": "records",
    "Document": "documents",
    "GistrankError": "errors",
    "Index": "index",
    "Keyphrase": "records",
    "key_sentences": "ingest.api",
    "keyphrases": "ingest.api",
    "enrich": "ingest.api",
    "query_vector": "ingest.api",
    "rerank": "search.rerank",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'gistrank' has no attribute {name!r}")
    return getattr(import_module(f"gistrank.{_MODULES[name]}"), name)
