"""Tags and key sentences with no index."""

import os
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from gistrank.documents import Document
from gistrank.encoders.loading import load_encoder
from gistrank.errors import InputError
from gistrank.ingest.pipeline import attempt
from gistrank.readers.markup import plain_document
from gistrank.records import Keyphrase
from gistrank.tagging import key_sentences as summary
from gistrank.tagging.encoder_pass import attend, read
from gistrank.tagging.keyphrases import extract, needs_attention
from gistrank.tagging.prose import Prose, read_prose
from gistrank.tagging.settings import EnrichmentSettings
from gistrank.text.languages import KNOWN, known, language_of

T = TypeVar("T")


def keyphrases(
    text: str,
    title: str | None = None,
    top: int = 10,
    diversity: float | None = None,
    method: str = "attention",
    lang: str | None = None,
    model: str | None = None,
) -> list[Keyphrase]:
    """At most `top` keyphrases of a text, in the order picked. HTML and Markdown are read as such."""
    document = _document(text, title, lang)
    return _only(tag_documents([document], top=top, diversity=diversity, method=method, model=model))


def key_sentences(
    text: str,
    top: int = 3,
    title: str | None = None,
    diversity: float | None = None,
    model: str | None = None,
) -> list[str]:
    """At most `top` sentences that say what a text is about, in the order picked."""
    return _only(summarize_documents([_document(text, title)], top=top, diversity=diversity, model=model))


def tag_documents(
    documents: Sequence[Document],
    *,
    top: int | None = None,
    diversity: float | None = None,
    method: str | None = None,
    lang: str | None = None,
    model: str | None = None,
) -> list[list[Keyphrase] | InputError]:
    """Each document's keyphrases, as ingest gives them, or its error. None leaves it to the settings."""
    settings = _settings(keyphrase_count=_count(top), keyphrase_diversity=diversity, keyphrase_method=method)
    encoder = load_encoder(model or os.environ.get("GISTRANK_MODEL"))
    prepared = [attempt(partial(prepare, document, lang)) for document in documents]
    wanted = {
        number: pair[0]
        for number, pair in enumerate(prepared)
        if not isinstance(pair, InputError) and needs_attention(pair[1], encoder, settings)
    }
    attention = dict(zip(wanted, attend(encoder, list(wanted.values())), strict=True))
    return [
        pair
        if isinstance(pair, InputError)
        else attempt(partial(extract, *pair, encoder, attention.get(number), settings))
        for number, pair in enumerate(prepared)
    ]


def summarize_documents(
    documents: Sequence[Document],
    *,
    top: int | None = None,
    diversity: float | None = None,
    model: str | None = None,
) -> list[list[str] | InputError]:
    """Each document's key sentences, as ingest gives them, or its error."""
    settings = _settings(sentence_count=_count(top), sentence_diversity=diversity)
    encoder = load_encoder(model or os.environ.get("GISTRANK_MODEL"))
    prepared = [attempt(partial(prepare, document)) for document in documents]
    readings = iter(read(encoder, [pair[0] for pair in prepared if not isinstance(pair, InputError)]))
    choose = partial(
        summary.key_sentences, top=settings.sentence_count, diversity=settings.sentence_diversity
    )
    return [pair if isinstance(pair, InputError) else choose(pair[0], next(readings)) for pair in prepared]


def check_language(lang: str | None) -> None:
    if lang and not known(lang):
        raise InputError(f"the language {lang!r:.40} is not known; give one of {', '.join(sorted(KNOWN))}")


def prepare(document: Document, lang: str | None = None) -> tuple[Prose, str]:
    """A document's prose and its language. `lang` stands in where the document names none."""
    plain = plain_document(document)
    lang = language_of(f"{plain.title}\n{plain.text}", plain.lang or lang)
    return read_prose(plain.title, plain.text), lang


def _document(text: str, title: str | None, lang: str | None = None) -> Document:
    for name, value in (("text", text), ("title", title or ""), ("lang", lang or "")):
        if not isinstance(value, str):
            raise InputError(f"{name} must be a string, not {type(value).__name__}")
    check_language(lang)
    return Document(title=title or "", text=text, lang=lang)


def _count(top: int | None) -> int | None:
    if top is not None and not (isinstance(top, int) and top >= 0):
        raise InputError(f"top must be a whole number from 0, not {top!r:.40}")
    return top


def _only(results: Sequence[T | InputError]) -> T:
    if isinstance(results[0], InputError):
        raise results[0]
    return results[0]


_VARIABLES = [f"GISTRANK_{name.upper()}" for name in EnrichmentSettings.model_fields]


def _settings(**given: Any) -> EnrichmentSettings:
    """Loading them takes longer than tagging an abstract, so it is done again only when something changed."""
    return _load_settings(tuple(map(os.environ.get, _VARIABLES)), **given)


@lru_cache(maxsize=64)
def _load_settings(environment: tuple[str | None, ...], **given: Any) -> EnrichmentSettings:
    return EnrichmentSettings.load(**given)
