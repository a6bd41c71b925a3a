"""The one pipeline: documents go through the processors, for ingest and for tagging with no index alike."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Literal, TypeVar

import numpy as np

from gistrank.configuration import Configuration
from gistrank.documents import Document, content_hash
from gistrank.encoders.loading import load_encoder
from gistrank.encoders.protocol import Encoder
from gistrank.errors import InputError, ModelError
from gistrank.ingest.processors import BUILT_IN, Draft, load_processor
from gistrank.readers.markup import plain_parts
from gistrank.records import Enrichment, Json
from gistrank.tagging.encoder_pass import Attention, Reading, attend, read
from gistrank.tagging.key_sentences import key_sentences
from gistrank.tagging.keyphrases import extract, needs_attention
from gistrank.tagging.prose import Prose, read_prose
from gistrank.tagging.settings import EnrichmentSettings
from gistrank.text.languages import language_of

T = TypeVar("T")
Step = Literal["keyphrases", "sentences"]

ENRICHMENT_VERSION = 2  # raise it when equal settings give other results, so that ingest does its work again


class Enricher:
    """Any thread may use it, and it pickles. The model is loaded by the first `enrich`.

    With `only`, that is the one built-in step, and the encoder does no more than it needs.
    """

    def __init__(self, settings: Configuration, only: Step | None = None) -> None:
        self.settings = settings
        names = settings.processors
        ours = [name for name in names if name in BUILT_IN]
        if len(set(ours)) < len(ours) or "vectors" in ours[1:]:
            raise InputError("GISTRANK_PROCESSORS must name each step once, and vectors before the other two")
        if "sentences" in ours and "vectors" not in ours:
            raise InputError("GISTRANK_PROCESSORS: sentences are chosen by their vectors, so name both")
        self._plugins = {name: load_processor(name) for name in names if name not in BUILT_IN}
        self._encodes = only == "sentences" or (not only and "vectors" in ours)
        start = names.index(ours[0]) if ours else len(names)
        self._before, self._after = names[:start], tuple(name for name in names[start:] if name != "vectors")
        if only:
            kept = tuple(name for name in self._after if name == only or name in self._plugins)
            self._after = kept if only in kept else (only, *kept)

    @cached_property
    def signature(self) -> str:
        """Equal where a document would be enriched alike, given the same model."""
        described = self.settings.model_dump_json(include=set(EnrichmentSettings.model_fields))
        return hashlib.blake2b(f"{ENRICHMENT_VERSION} {described}".encode(), digest_size=8).hexdigest()

    def fingerprint(self, source: Json) -> str:
        """Equal for documents that would be enriched alike. Only a plugin could look at the id or the url."""
        read = source if self._plugins else {name: source[name] for name in source.keys() - {"id", "url"}}
        return hashlib.blake2b(f"{content_hash(read)} {self.signature}".encode(), digest_size=16).hexdigest()

    def enrich(self, documents: Sequence[Document]) -> list[Enrichment | InputError]:
        """One result for each document, in order. A document that fails has its error there."""
        encoder = load_encoder(self.settings.model, self.settings.device)
        started = [_attempt(partial(self.prepare, document)) for document in documents]
        readings = iter(self._read(encoder, [pair for pair in started if not isinstance(pair, InputError)]))
        return [
            pair
            if isinstance(pair, InputError)
            else _attempt(partial(self._finish, *pair, encoder, next(readings)))
            for pair in started
        ]

    def prepare(self, document: Document) -> tuple[Draft, Prose]:
        """The steps before the encoder's."""
        plain, aside = plain_parts(document)
        draft = Draft(plain, plain.title, plain.text, language_of(f"{plain.title}\n{plain.text}", plain.lang))
        beside = Draft(replace(plain, text=aside), plain.title, aside, draft.lang) if aside else None
        for name in self._before:
            self._run(name, draft)
            if beside:  # what a processor redacts in the prose must not be found in the code
                self._run(name, beside)
        draft.aside = beside.text if beside else ""
        return draft, read_prose(draft.title, draft.text)

    def _read(
        self, encoder: Encoder, started: list[tuple[Draft, Prose]]
    ) -> Sequence[Reading | Attention | None]:
        if self._encodes:
            return read(encoder, [prose for _, prose in started])
        tags = "keyphrases" in self._after
        wanted = [tags and needs_attention(draft.lang, encoder, self.settings) for draft, _ in started]
        found = iter(attend(encoder, [pair[1] for pair, one in zip(started, wanted, strict=True) if one]))
        return [next(found) if one else None for one in wanted]

    def _finish(
        self, draft: Draft, prose: Prose, encoder: Encoder, seen: Reading | Attention | None
    ) -> Enrichment:
        settings, ours, shift = self.settings, set[str](), len(prose.text) - len(draft.text)
        reading, attention = (seen, seen.attention) if isinstance(seen, Reading) else (None, seen)
        for name in self._after:
            if name == "keyphrases":
                found = extract(prose, draft.lang, encoder, attention, settings)
                ours.update(keyphrase.text.casefold() for keyphrase in found)
                draft.keyphrases += found
            elif name == "sentences" and reading:
                top, diversity = settings.sentence_count, settings.sentence_diversity
                draft.key_sentences += key_sentences(prose, reading, top, diversity)
            else:
                self._run(name, draft)
        return Enrichment(
            title=draft.title,
            text=draft.text,
            lang=draft.lang,
            keyphrases=tuple(draft.keyphrases),
            key_sentences=tuple(draft.key_sentences),
            tokens={},
            vector=reading.vector if reading else None,
            passages=np.array(reading.passages if reading else [], np.float32).reshape(-1, encoder.dimension),
            extra=draft.extra,
            aside=draft.aside,
            passage_ends=tuple(max(end - shift, 0) for end in reading.ends) if reading else (),
            added=tuple(phrase.text for phrase in draft.keyphrases if phrase.text.casefold() not in ours),
        )

    def _run(self, name: str, draft: Draft) -> None:
        try:
            self._plugins[name](draft)
            # What no store could keep must fail here, where it fails one document and not the batch.
            keyphrases = [keyphrase.to_json() for keyphrase in draft.keyphrases]
            made = [draft.title + draft.text + draft.aside, draft.extra, keyphrases, draft.key_sentences]
            json.dumps(made, allow_nan=False, ensure_ascii=False).encode()
        except Exception as error:  # another package's code may raise anything
            raise InputError(f"the processor {name} failed: {error!r:.300}") from error
        draft.lang = language_of(draft.text, draft.lang)


def _attempt(work: Callable[[], T]) -> T | InputError:
    """The result, or what went wrong with this one document. A model's failure is no document's fault."""
    try:
        return work()
    except InputError as error:
        return error
    except (ModelError, MemoryError):
        raise
    except Exception as error:
        return InputError(f"cannot be enriched: {error!r:.300}")
