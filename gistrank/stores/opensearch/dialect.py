"""All that differs between OpenSearch 3, OpenSearch 2 (from 2.11) and Elasticsearch 8."""

from collections.abc import Sequence
from dataclasses import dataclass

from gistrank.errors import StoreError
from gistrank.records import Json

# A bulk item's errors that are the document's own. The last is Elasticsearch's.
DOCUMENT_ERRORS = {
    "illegal_argument_exception",
    "mapper_exception",
    "mapper_parsing_exception",
    "document_parsing_exception",
}
_OLDEST = {"OpenSearch": (2, 11), "Elasticsearch": (8, 15)}  # the latter's `knn` query takes `k` from then on


@dataclass(frozen=True, slots=True)
class Dialect:
    product: str = "OpenSearch"  # or "Elasticsearch"
    version: tuple[int, ...] = ()  # major and minor; empty where the server does not tell

    @classmethod
    def of(cls, greeting: Json, server: str) -> "Dialect":
        """From the answer to `GET /`."""
        about = greeting["version"]
        is_open = about.get("distribution") == "opensearch" or "OpenSearch" in greeting.get("tagline", "")
        if is_open and "distribution" not in about:  # in its compatibility mode it claims to be 7.10
            return cls()
        product, number = "OpenSearch" if is_open else "Elasticsearch", str(about.get("number"))
        version = tuple(int(part) for part in number.split(".")[:2] if part.isdecimal())
        if version < _OLDEST[product]:
            oldest = ".".join(map(str, _OLDEST[product]))
            raise StoreError(f"{server} is {product} {number:.20}, and gistrank needs {oldest} or later")
        return cls(product, version)

    @property
    def is_elastic(self) -> bool:
        return self.product == "Elasticsearch"

    @property
    def knn_settings(self) -> Json:
        """What an index with vectors is created with. OpenSearch refuses it without its k-NN plugin."""
        return {} if self.is_elastic else {"knn": True}

    def vector_mapping(self, dimension: int, *, graph: bool = True) -> Json:
        """An index of OpenSearch has a `graph` only if it was made with `knn_settings`."""
        if self.is_elastic:
            # Left to itself it would quantise the vectors.
            hnsw = {"index": True, "similarity": "cosine", "index_options": {"type": "hnsw"}}
            return {"type": "dense_vector", "dims": dimension, **hnsw}
        # Lucene's engine filters during the search, and needs no native library.
        method = {"name": "hnsw", "engine": "lucene", "space_type": "cosinesimil"}
        return {"type": "knn_vector", "dimension": dimension, **({"method": method} if graph else {})}

    def knn_query(self, field: str, vector: Sequence[float], k: int, among: Json | None = None) -> Json:
        """The `k` nearest that match `among`. Both products score (1 + cosine) / 2."""
        restricted = {"filter": among} if among else {}
        if self.is_elastic:
            return {
                "knn": {"field": field, "query_vector": vector, "k": k, "num_candidates": k, **restricted}
            }
        return {"knn": {field: {"vector": vector, "k": k, **restricted}}}

    def freshest(self, shard: int | None = None) -> dict[str, str]:
        """A search's parameters for seeing all that was refreshed, on one shard or on all.

        Under OpenSearch's segment replication a refresh reaches only the primary. Elasticsearch refreshes
        every copy, and has no `_primary`.
        """
        parts = ([] if shard is None else [f"_shards:{shard}"]) + ([] if self.is_elastic else ["_primary"])
        return {"preference": "|".join(parts)} if parts else {}
