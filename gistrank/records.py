"""The frozen records that pass between the parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Json: TypeAlias = dict[str, Any]
Vectors: TypeAlias = "NDArray[np.float32]"
Span: TypeAlias = tuple[int, int]  # of a text, in code points

AliasKind = Literal["variant", "acronym", "similar"]

# The searchable fields. `aliases` holds variants and acronyms, `similar` the merely similar aliases,
# and `aside` what a reader sees besides the prose.
Field = Literal["title", "text", "keyphrases", "aliases", "similar", "aside"]
FIELDS: tuple[Field, ...] = get_args(Field)

# Exact values to filter on and count. `gistrank.vocabulary.keywords` says what the tag facets hold;
# `meta` holds `key=value`, `lang` the document's language, and `source` its `Write.synced`.
# `gistrank.search.metadata` says what `key` and `order` hold. `text` is equal for identical
# texts, and copies share a `band` (`gistrank.ranking.copies`).
Facet = Literal[
    "tag",
    "form",
    "acronym",
    "similar",
    "keyphrase",
    "tag_model",
    "meta",
    "lang",
    "source",
    "key",
    "order",
    "text",
    "band",
]
FACETS: tuple[Facet, ...] = get_args(Facet)

Status = Literal["indexed", "unchanged", "deleted", "superseded", "failed"]


@dataclass(frozen=True, slots=True)
class Alias:
    text: str
    kind: AliasKind


@dataclass(frozen=True, slots=True)
class Keyphrase:
    text: str
    relevance: float
    aliases: tuple[Alias, ...] = ()
    spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)  # its places in the plain text

    def to_json(self) -> Json:
        aliases = [{"text": alias.text, "kind": alias.kind} for alias in self.aliases]
        return {"text": self.text, "relevance": self.relevance, "aliases": aliases}

    @classmethod
    def from_json(cls, data: Json) -> "Keyphrase":
        return cls(data["text"], data["relevance"], tuple(Alias(**alias) for alias in data["aliases"]))


class PortalTag(NamedTuple):
    label: str
    slug: str
    confidence: float
    origin: str


@dataclass(frozen=True, slots=True)
class Enrichment:
    """What the processors make of one document."""

    title: str  # without markup, as is `text`
    text: str
    lang: str
    keyphrases: tuple[Keyphrase, ...]
    key_sentences: tuple[str, ...]
    tokens: Mapping[
        Field, str
    ]  # every field's analysed terms, joined by single spaces; empty until it is filed
    vector: "Vectors | None"  # of unit length; None where the model can read nothing of the document
    passages: Vectors  # one unit row a passage; no rows where `vector` is None
    extra: Json = field(default_factory=dict)  # what third parties' processors add
    aside: str = ""  # code, descriptions and the like: searched, but neither tagged nor encoded
    passage_ends: tuple[int, ...] = ()  # where in `text` each passage ends; empty if that is not known
    added: tuple[str, ...] = ()  # the texts of the keyphrases that third parties' processors added

    def to_json(self) -> Json:
        return {
            "lang": self.lang,
            "keyphrases": [keyphrase.to_json() for keyphrase in self.keyphrases],
            "key_sentences": list(self.key_sentences),
            "vector": None if self.vector is None else self.vector.astype(float).round(6).tolist(),
        }


@dataclass(frozen=True, slots=True)
class Write:
    """An accepted document, or with no `source` an accepted delete. Its version never changes again."""

    id: str
    version: int
    sender_versioned: bool  # False: the version is the time of acceptance, in microseconds
    source: Json | None  # the document as it came in, with its id
    synced: str | None = None  # what `sync` notes of the document's source and file
    like: str | None = field(
        default=None, compare=False
    )  # an id whose enrichment may serve: a renamed page's


@dataclass(frozen=True, slots=True)
class Entry:
    """All that a store keeps for one id. A tombstone has only its `write`."""

    write: Write
    enrichment: Enrichment | None = None
    fingerprint: str = ""  # equal for equal sources under equal enrichment settings
    url: str | None = None
    published: float | None = None  # seconds since 1970, UTC
    tags: Mapping[str, str] = field(default_factory=dict)  # key -> label, editors' first
    keywords: Mapping[Facet, Iterable[str]] = field(default_factory=dict)
    portal_tags: tuple[PortalTag, ...] = ()


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one write ended."""

    id: str
    status: Status
    cause: str = ""  # why it failed; or why it was superseded, unless by a newer version
    existed: bool = False  # a live document had this id before
    version: int = 0  # that the write had


@dataclass(frozen=True, slots=True)
class Rejection:
    """Input that was not stored."""

    origin: str  # `file:line`, a file, or an id
    cause: str
    id: str | None = None
