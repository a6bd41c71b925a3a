"""From someone's document to the one field that gistrank adds to it."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gistrank.configuration import Configuration
from gistrank.documents import FIELD_NAMES, FORMATS, Document, plain_name
from gistrank.encoders.loading import canonical_model
from gistrank.errors import InputError, LimitError
from gistrank.ingest.pipeline import Enricher
from gistrank.plugin.packing import pack
from gistrank.records import Enrichment, Json

READ = ("title", "text", "lang", "format")  # the fields that enrichment reads
PARTS = ("keyphrases", "aliases", "key_sentences", "vector", "packed", "fingerprint")
_DECIMALS = 4  # of a vector's values: a cosine changes by less than 0.0002


def check_names(into: str, fields: Mapping[str, str]) -> None:
    if not re.fullmatch(r"[A-Za-z][\w-]{0,99}", into, re.ASCII):
        raise InputError(f"--into {into!r:.60} must be a name of letters, digits, hyphens and underscores")
    for ours, theirs in fields.items():
        if ours not in READ:
            raise InputError(f"--field {ours!r:.60} is not read here; give one of {', '.join(READ)}")
        if not theirs or theirs.partition(".")[0] == into:
            raise InputError(f"--field {ours}= must name one of the documents' own fields")


@dataclass(frozen=True)
class Recipe:
    """It pickles, so any process can follow it."""

    settings: Configuration
    into: str
    fields: Mapping[str, str] = field(default_factory=dict)  # our name -> theirs, which may be a dotted path

    def document(self, source: Json) -> Document:
        if not self.is_ours(source.get(self.into)):
            raise InputError(f"it has a field {self.into!r} of its own; choose another name with --into")
        title, text, lang, format_ = (read(source, ours, self.fields) for ours in READ)
        if not (title.strip() or text.strip()):
            raise InputError(
                f"no text or title among its fields ({', '.join(source):.200}); "
                "name one with --field text=NAME"
            )
        if len(title.encode()) + len(text.encode()) > (limit := self.settings.max_document_bytes):
            raise LimitError(f"its text is over {limit:,} bytes (GISTRANK_MAX_DOCUMENT_BYTES)")
        return Document(title=title, text=text, lang=lang or None, format=FORMATS.get(format_.lower()))

    def fingerprint(self, document: Document) -> str:
        read = [self._enricher.signature, document.title, document.text, document.lang, document.format]
        return hashlib.blake2b(json.dumps(read).encode(), digest_size=12).hexdigest()

    def is_current(self, source: Json, document: Document) -> bool:
        return bool((source.get(self.into) or {}).get("fingerprint") == self.fingerprint(document))

    @staticmethod
    def is_ours(value: object) -> bool:
        return value is None or (isinstance(value, dict) and value.keys() <= set(PARTS))

    def values(self, documents: Sequence[Document]) -> list[str | InputError]:
        """Each document's field as JSON, or its error."""
        results = self._enricher.enrich(documents) if documents else []
        return [
            made
            if isinstance(made, InputError)
            else _printed(made, canonical_model(self.settings.model), self.fingerprint(document))
            for document, made in zip(documents, results, strict=True)
        ]

    @cached_property
    def _enricher(self) -> Enricher:
        return Enricher(self.settings)


def read(source: Json, ours: str, fields: Mapping[str, str]) -> str:
    """One of the fields in `READ`, under the name that `fields` gives it or else under a usual one."""
    if ours in fields:
        texts = _texts(source, fields[ours])
    else:
        names = {plain_name(name): name for name in source}
        found = (_texts(source[names[usual]]) for usual in FIELD_NAMES[ours] if usual in names)
        texts = next(filter(any, found), [])
    return "\n\n".join(texts).encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def _texts(value: Any, path: str = "") -> list[str]:
    """As the servers read a field: a list is several values, and a dot is a step or part of a key."""
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, path)]
    if isinstance(value, dict):
        steps = [key for key in value if path == key or path.startswith(f"{key}.")] if path else []
        return [text for key in steps for text in _texts(value[key], path[len(key) + 1 :])]
    return [] if path or value is None or isinstance(value, bool) else [str(value)]


def _printed(made: Enrichment, model: str, fingerprint: str) -> str:
    aliases = [
        alias.text for phrase in made.keyphrases for alias in phrase.aliases if alias.kind != "similar"
    ]
    value: Json = {
        "keyphrases": [phrase.text for phrase in made.keyphrases],
        "aliases": list(dict.fromkeys(aliases)),
        "key_sentences": made.key_sentences,
        "fingerprint": fingerprint,
    }
    if made.vector is not None:
        value["vector"] = made.vector.astype(float).round(_DECIMALS).tolist()
        value["packed"] = pack(made.vector, model)
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
