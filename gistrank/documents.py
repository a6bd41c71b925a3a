"""A document as users send it, and the checks that it passes before it is accepted."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from gistrank.dates import AmbiguousDateError, timestamp
from gistrank.errors import InputError, LimitError
from gistrank.records import Json
from gistrank.settings import Settings

# Each field's usual names, in order of preference. Letter case, spaces and hyphens are ignored.
FIELD_NAMES = {
    "id": ("id", "_id"),
    "title": ("title", "headline"),
    "text": ("text", "body", "content", "abstract", "article_body", "articlebody", "description"),
    "url": ("url", "link", "permalink"),
    "lang": ("lang", "language"),
    "format": ("format",),
    "published": ("published", "published_at", "date_published", "datepublished", "pubdate", "date"),
    "tags": ("tags",),
    "version": ("version",),
}
FORMATS = {
    "text": "text",
    "txt": "text",
    "plain": "text",
    "html": "html",
    "markdown": "markdown",
    "md": "markdown",
}
MAX_VERSION = 2**63 - 1
# The lists that an export adds, and the keys of their items.
_EXPORTED = {
    "keyphrases": {"text", "relevance", "aliases"},
    "portal_tags": {"label", "slug", "confidence", "origin"},
}
_EXPORTED_NAME = re.compile(r"(?:given_)*(?:keyphrases|portal_tags)")
# A list of tags as pandas or JSON prints it into a cell.
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_PRINTED_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED.pattern})[\s,]*)*\]")


@dataclass(frozen=True, slots=True)
class Document:
    """A document to tag or index. With no `id`, a hash of its content becomes one."""

    id: str | None = None
    title: str = ""
    text: str = ""
    url: str | None = None
    lang: str | None = None
    format: str | None = None  # "text", "html" or "markdown"; None: told from the text
    published: str | float | date | None = None
    tags: Sequence[str] = ()
    version: int | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def to_json(self) -> Json:
        given = {name: getattr(self, name) for name in FIELD_NAMES}
        return {name: value for name, value in given.items() if value not in (None, ())} | dict(self.metadata)


def plain_name(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def check_id(value: object, settings: Settings) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise InputError(f"id must be a non-empty string or a whole number, not {value!r:.60}")
    if len(utf8(str(value), "the id")) > settings.max_id_bytes:
        raise LimitError(f"id is over {settings.max_id_bytes} bytes (GISTRANK_MAX_ID_BYTES)")
    return str(value)


def check_version(value: object) -> int:
    if isinstance(value, str) and value.strip().isdecimal() and len(value) < 40:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value <= MAX_VERSION:
        raise InputError(f"version must be a whole number from 0 to 2^63-1, not {value!r:.60}")
    return value


def check_source(record: Mapping[str, Any] | Document, settings: Settings) -> Json:
    """The record as it will be stored: plain JSON within the limits, with its `id`."""
    if isinstance(record, Document):
        record = record.to_json()
    if not isinstance(record, Mapping):
        raise InputError(f"a document must be an object with a text, not {type(record).__name__}")
    _check_depth(record, settings.max_metadata_depth)
    _check_texts(record, settings.max_document_bytes)
    try:
        encoded = utf8(
            json.dumps(dict(record), ensure_ascii=False, allow_nan=False, default=_date_text), "it"
        )
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        hint = "; write null for NaN or Infinity" if "float" in str(error) else ""
        raise InputError(f"not valid JSON data: {error}{hint}") from None
    source = _without_exported(json.loads(encoded))
    if len(encoded) > settings.max_document_bytes:
        _check_size(source, settings.max_document_bytes)
    names = field_names(source)
    if not names.keys() & {"title", "text"}:
        raise InputError(
            f"no text or title among its fields ({', '.join(source):.200}); "
            "name one of them `text` (on the command line: --field text=NAME)"
        )
    given = source.get(names.get("id", "id"))
    if given in (None, ""):
        source.pop("id", None)
        given = content_hash(source)
    source = {"id": given} | source
    check_id(given, settings)
    source["id"] = given
    parse(source)
    return source


def content_hash(source: Json) -> str:
    """The same for the same content, whatever its version and the order of its keys."""
    content = {name: value for name, value in source.items() if plain_name(name) != "version"}
    return hashlib.blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=12).hexdigest()


def parse(source: Json) -> Document:
    """The fields of a stored source. What is no field of ours is metadata."""
    names = field_names(source)
    values = {ours: source[theirs] for ours, theirs in names.items() if source[theirs] not in (None, "")}
    if "published" in values:
        timestamp(values["published"], name=names["published"])
    # `format` and `version` stay filterable, and a `format` that is not one of ours is only metadata.
    taken = {theirs for ours, theirs in names.items() if ours in ("id", "title", "text", "tags")}
    return Document(
        id=str(values["id"]) if "id" in values else None,
        title=_text(values, "title"),
        text=_text(values, "text"),
        url=_text(values, "url") or None,
        lang=_text(values, "lang") or None,
        format=FORMATS.get(str(values.get("format")).strip().lower().removeprefix("text/")),
        published=values.get("published"),
        tags=_tags(values.get("tags", [])),
        version=check_version(values["version"]) if "version" in values else None,
        metadata={name: value for name, value in source.items() if name not in taken},
    )


def exported(source: Json, keyphrases: list[Json], portal_tags: list[Json] | None = None) -> Json:
    """The source plus what we found. Its own keys of those names wait in `given_keyphrases` and the like."""
    kept = {f"given_{name}" if _EXPORTED_NAME.fullmatch(name) else name: v for name, v in source.items()}
    # An empty list may be a document's own `keyphrases`, so the second key is what marks an export.
    marked = portal_tags is not None or not keyphrases
    return kept | {"keyphrases": keyphrases} | ({"portal_tags": portal_tags or []} if marked else {})


def _without_exported(source: Json) -> Json:
    """The source as it was before `exported`."""
    ours = [
        name
        for name, keys in _EXPORTED.items()
        if isinstance(found := source.get(name), list)
        and all(isinstance(item, dict) and item.keys() >= keys for item in found)
    ]
    if len(ours) < len(_EXPORTED) and not any(source[name] for name in ours):
        return source
    return {
        name.removeprefix("given_") if _EXPORTED_NAME.fullmatch(name) else name: value
        for name, value in source.items()
        if name not in ours
    }


def field_names(source: Json) -> dict[str, str]:
    """Our name for each field that the source has -> the source's name for it."""
    theirs = {plain_name(name): name for name in source} | {name: name for name in source}
    found = {}
    for ours, usual in FIELD_NAMES.items():
        present = [theirs[name] for name in usual if name in theirs]
        if ours == "published":
            present = [name for name in present if _means_date(name, source[name])]
        elif ours in ("url", "lang"):  # an object called `link` or `language` is metadata
            present = [name for name in present if plain_name(name) == ours or _is_scalar(source[name])]
        if present:
            found[ours] = next((name for name in present if source[name] not in (None, "")), present[0])
    return found


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list | bool)


def _means_date(name: str, value: object) -> bool:
    """`published: true` is a flag, and a `date` that is no date is metadata."""
    if plain_name(name) == "published":
        return str(value).lower() not in ("true", "false", "yes", "no", "0", "1")
    try:
        timestamp(value)
    except InputError as error:
        return isinstance(error, AmbiguousDateError)
    return True


def _text(values: Json, name: str) -> str:
    value = values.get(name, "")
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{name} must be a string, not {json.dumps(value):.60}")
    return str(value)


def _tags(value: object) -> tuple[str, ...]:
    if isinstance(value, str) and _PRINTED_LIST.fullmatch(value):
        value = [single or double for single, double in _QUOTED.findall(value)]
    elif isinstance(value, str):
        value = value.split(next((mark for mark in "|;，、" if mark in value), ","))
    if isinstance(value, list):
        value = [
            tag.get("name", tag.get("label", tag)) if isinstance(tag, dict) else tag
            for tag in value
            if tag is not None
        ]
    if not isinstance(value, list) or not all(isinstance(tag, str | int | float) for tag in value):
        raise InputError(f"tags must be a list of strings, not {json.dumps(value):.60}")
    return tuple(label for tag in value if (label := " ".join(str(tag).split())))


def _check_size(source: Json, limit: int) -> None:
    """The id does not count, so that a document that was given one still fits when it is read back."""
    content = {name: value for name, value in source.items() if name != "id"}
    if (size := len(json.dumps(content, ensure_ascii=False).encode())) > limit:
        raise LimitError(
            f"the document has {size:,} bytes, over the limit of {limit:,} (GISTRANK_MAX_DOCUMENT_BYTES)"
        )


def _check_texts(record: Mapping[str, Any], limit: int) -> None:
    """Refuse a huge text before it is copied several times over."""
    for name, value in record.items():
        if isinstance(value, str) and len(value) > 2 * limit:
            raise LimitError(
                f"{name!r:.60} is over the limit of {limit:,} bytes (GISTRANK_MAX_DOCUMENT_BYTES)"
            )


def _check_depth(record: Mapping[str, Any], limit: int) -> None:
    level: list[Any] = list(record.values())
    for _ in range(limit + 1):
        nested = [value for value in level if isinstance(value, Mapping | list | tuple)]
        if not nested:
            return
        level = [
            item for value in nested for item in (value.values() if isinstance(value, Mapping) else value)
        ]
    raise LimitError(f"metadata is nested over {limit} deep (GISTRANK_MAX_METADATA_DEPTH)")


def _date_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"a value of type {type(value).__name__} cannot be stored")


def utf8(text: str, name: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name} holds a lone surrogate ({text[error.start]!a}), which is not text"
        ) from None
