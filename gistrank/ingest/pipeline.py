"""Take documents through the processors, and analyse what comes out."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from gistrank.documents import Document
from gistrank.encoders.loading import canonical_model, load_encoder
from gistrank.errors import InputError, ModelError
from gistrank.ingest.processors import BUILT_IN, Draft, Processor, load_processor
from gistrank.readers.markup import plain_document
from gistrank.records import Enrichment, Field
from gistrank.tagging.encoder_pass import Reading, read
from gistrank.tagging.key_sentences import key_sentences
from gistrank.tagging.keyphrases import extract
from gistrank.tagging.prose import Prose, read_prose
from gistrank.tagging.settings import EnrichmentSettings
from gistrank.text.analysis import analyze
from gistrank.text.languages import language_of

T = TypeVar("T")

ENRICHMENT_VERSION = 1  # raise it when equal settings give other results, so that ingest does its work again


class Enricher:
    """Any thread may use it, and it pickles. The model is loaded by the first `enrich`."""

    def __init__(self, model: str | None, settings: EnrichmentSettings | None = None) -> None:
        self.model = canonical_model(model)
        self.settings = settings or EnrichmentSettings.load()
        names = self.settings.processors
        if names.count("vectors") != 1 or set(BUILT_IN) & set(names[: names.index("vectors")]):
            raise InputError("GISTRANK_PROCESSORS must name vectors once, before keyphrases and sentences")
        self._before, self._after = names[: names.index("vectors")], names[names.index("vectors") + 1 :]
        self._plugins = {name: load_processor(name) for name in names if name not in BUILT_IN}
        described = f"{ENRICHMENT_VERSION} {self.settings.model_dump_json()}"
        self.signature = hashlib.blake2b(described.encode(), digest_size=8).hexdigest()

    def enrich(self, documents: Sequence[Document]) -> list[Enrichment | InputError]:
        """One result for each document, in order. A document that fails has its error there."""
        if not documents:
            return []
        started = [attempt(partial(self._start, document)) for document in documents]
        proses = [pair[1] for pair in started if not isinstance(pair, InputError)]
        readings = iter(read(load_encoder(self.model), proses))
        return [
            pair if isinstance(pair, InputError) else attempt(partial(self._finish, *pair, next(readings)))
            for pair in started
        ]

    def _start(self, document: Document) -> tuple[Draft, Prose]:
        plain = plain_document(document)
        draft = Draft(plain, plain.title, plain.text, language_of(f"{plain.title}\n{plain.text}", plain.lang))
        for name in self._before:
            _run(name, self._plugins[name], draft)
        return draft, read_prose(draft.title, draft.text)

    def _finish(self, draft: Draft, prose: Prose, reading: Reading) -> Enrichment:
        settings = self.settings
        for name in self._after:
            if name == "keyphrases":
                draft.keyphrases += extract(
                    prose, draft.lang, load_encoder(self.model), reading.attention, settings
                )
            elif name == "sentences":
                draft.key_sentences += key_sentences(
                    prose, reading, settings.sentence_count, settings.sentence_diversity
                )
            else:
                _run(name, self._plugins[name], draft)
        return Enrichment(
            title=draft.title,
            text=draft.text,
            lang=draft.lang,
            keyphrases=tuple(draft.keyphrases),
            key_sentences=tuple(draft.key_sentences),
            tokens=_tokens(draft),
            vector=reading.vector,
            passages=np.array(reading.passages, np.float32).reshape(-1, reading.sentences.shape[1]),
            extra=draft.extra,
        )


def attempt(work: Callable[[], T]) -> T | InputError:
    """The result, or what went wrong with this one document. A model's failure is no document's fault."""
    try:
        return work()
    except InputError as error:
        return error
    except (ModelError, MemoryError):
        raise
    except Exception as error:
        return InputError(f"cannot be enriched: {error!r:.300}")


def _run(name: str, processor: Processor, draft: Draft) -> None:
    try:
        processor(draft)
        # What no store could keep must fail here, where it fails one document and not the batch.
        keyphrases = [keyphrase.to_json() for keyphrase in draft.keyphrases]
        made = [draft.title + draft.text, draft.extra, keyphrases, draft.key_sentences]
        json.dumps(made, allow_nan=False, ensure_ascii=False).encode()
    except Exception as error:  # another package's code may raise anything
        raise InputError(f"the processor {name} failed: {error!r:.300}") from error
    draft.lang = language_of(draft.text, draft.lang)


def _tokens(draft: Draft) -> dict[Field, str]:
    def terms(texts: Iterable[str]) -> str:
        return " ".join(term for text in texts for term in analyze(text, draft.lang))

    aliases = [alias for keyphrase in draft.keyphrases for alias in keyphrase.aliases]
    return {
        "title": terms([draft.title]),
        "text": terms([draft.text]),
        "keyphrases": terms([*draft.document.tags, *(keyphrase.text for keyphrase in draft.keyphrases)]),
        "aliases": terms(alias.text for alias in aliases if alias.kind != "similar"),
        "similar": terms(alias.text for alias in aliases if alias.kind == "similar"),
    }
