"""What LangChain's MMR search and OpenSearch's own need, to be timed beside ours."""

from collections.abc import Callable

from langchain_core.embeddings import Embeddings

NATIVE_MMR = {
    "cluster.search.enabled_system_generated_factories": ["mmr_over_sample_factory", "mmr_rerank_factory"]
}


class QueryEmbeddings(Embeddings):
    def __init__(self, encode: Callable) -> None:
        self.encode = encode

    def embed_query(self, text: str) -> list[float]:
        return self.encode([text])[0].tolist()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return list(map(self.embed_query, texts))
