"""Keyphrases, key sentences and vectors with no index. Each call reads the settings anew."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from gistrank.checks import check_count
from gistrank.configuration import Configuration
from gistrank.documents import Document
from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.loading import load_encoder
from gistrank.errors import InputError
from gistrank.ingest.accepting import Input, as_document, check_iterable
from gistrank.ingest.pipeline import Enricher, Step
from gistrank.records import Enrichment, Keyphrase, Vectors
from gistrank.text.languages import known

T = TypeVar("T")


def keyphrases(
    text: str,
    title: str | None = None,
    top: int | None = None,
    diversity: float | None = None,
    method: str | None = None,
    lang: str | None = None,
    model: str | None = None,
) -> list[Keyphrase]:
    """At most `top` keyphrases of a text, in the order picked. HTML and Markdown are read as such."""
    document = _document(text, title, lang)
    return _only(tag_documents([document], top=top, diversity=diversity, method=method, model=model))


def key_sentences(
    text: str,
    top: int | None = None,
    title: str | None = None,
    diversity: float | None = None,
    model: str | None = None,
) -> list[str]:
    """At most `top` sentences that say what a text is about, in the order picked."""
    settings = Configuration.load(sentence_count=_count(top), sentence_diversity=diversity, model=model)
    return list(_only(enrich_under(settings, [_document(text, title)], "sentences")).key_sentences)


def tag_documents(
    documents: Iterable[Input],
    *,
    top: int | None = None,
    diversity: float | None = None,
    method: str | None = None,
    lang: str | None = None,
    model: str | None = None,
) -> list[list[Keyphrase] | InputError]:
    """Each document's keyphrases, as ingest gives them, or its error. None leaves it to the settings."""
    settings = Configuration.load(
        keyphrase_count=_count(top), keyphrase_diversity=diversity, keyphrase_method=method, model=model
    )
    results = enrich_under(settings, documents, "keyphrases", lang)
    return [made if isinstance(made, InputError) else list(made.keyphrases) for made in results]


def enrich(documents: Iterable[Input], **settings: Any) -> list[Enrichment | InputError]:
    """Each document's keyphrases, aliases, key sentences and vectors, as ingest gives them, or its error."""
    return enrich_under(Configuration.load(**settings), documents)


def query_vector(query: str, model: str | None = None) -> Vectors:
    """The vector to search the `vector` of `enrich` with. It is all zeros if the model cannot read it."""
    return vector_under(Configuration.load(model=model), query)


def vector_under(settings: Configuration, query: str) -> Vectors:
    vector: Vectors = embed_queries(load_encoder(settings.model, settings.device), [_document(query).text])[0]
    return vector


def enrich_under(
    settings: Configuration, documents: Iterable[Input], only: Step | None = None, lang: str | None = None
) -> list[Enrichment | InputError]:
    """`lang` stands in where a document names none."""
    check_iterable(documents)
    check_language(lang)
    checked = [as_document(document, settings, lang) for document in documents]
    results = iter(Enricher(settings, only).enrich([one for one in checked if isinstance(one, Document)]))
    return [next(results) if isinstance(one, Document) else one for one in checked]


def check_language(lang: str | None) -> None:
    if lang and not known(lang):
        raise InputError(f"the language {lang!r:.40} is not known; give an ISO 639 code such as en")


def _document(text: str, title: str | None = None, lang: str | None = None) -> Document:
    for name, value in (("text", text), ("title", title or ""), ("lang", lang or "")):
        if not isinstance(value, str):
            raise InputError(f"{name} must be a string, not {type(value).__name__}")
    check_language(lang)
    return Document(title=title or "", text=text, lang=lang)


def _count(top: int | None) -> int | None:
    if top is not None:
        check_count("top", top)
    return top


def _only(results: Sequence[T | InputError]) -> T:
    if isinstance(results[0], InputError):
        raise results[0]
    return results[0]
