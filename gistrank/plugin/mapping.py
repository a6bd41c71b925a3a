"""Our field's mapping in someone's index, what it records, and which indexes a rewrite would harm."""

import json
import re
from collections.abc import Iterator, Mapping

from gistrank.configuration import Configuration
from gistrank.encoders.loading import canonical_model
from gistrank.errors import InputError, MismatchError
from gistrank.plugin.recipe import Recipe
from gistrank.records import Json
from gistrank.tagging.settings import EnrichmentSettings

# Seconds from reading a document to sending its rewrite. The index must remember deletes well past that.
LATE_SECONDS = 5
_LEAST_GC_DELETES = 30

_KEYWORD = {"type": "keyword", "ignore_above": 8191}
_KEPT_ONLY = {"type": "keyword", "index": False, "doc_values": False, "ignore_above": 8191}
# The index's `_meta` is its owner's, so the record is in these fields' `meta`: 5 entries of 50 characters.
_RECORDING = {
    "keyphrases": _KEYWORD,
    "aliases": _KEYWORD,
    "key_sentences": _KEPT_ONLY,
    "fingerprint": _KEYWORD,
}
_SHAPING = set(EnrichmentSettings.model_fields)
_ENTRIES, _CHARACTERS = 5, 50
_SECONDS = {"nanos": 1e-9, "micros": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600, "d": 86_400, "": 0}


def definition(recipe: Recipe, vector: Json | None, *, derived: bool = False) -> Json:
    """The body of `PUT _mapping`. With no `vector`, that part stays as it is."""
    text = json.dumps(_record(recipe), separators=(",", ":"))
    pieces = [text[start : start + _CHARACTERS] for start in range(0, len(text), _CHARACTERS)]
    if len(pieces) > _ENTRIES * len(_RECORDING):
        raise InputError(f"the settings and names of fields are too long to record in a mapping: {text:.200}")
    parts: Json = {
        name: kind | {"meta": {str(n): piece for n, piece in enumerate(pieces) if n // _ENTRIES == place}}
        for place, (name, kind) in enumerate(_RECORDING.items())
    }
    # The vector again, at 16 bits a value: the proxy reads it without the server parsing any `_source`.
    parts["packed"] = {"type": "binary", "doc_values": True}
    if vector and derived:  # the k-NN plugin leaves a vector in `_source` if it is copied, even to nowhere
        vector, parts["unused"] = vector | {"copy_to": f"{recipe.into}.unused"}, {"type": "binary"}
    return {"properties": {recipe.into: {"properties": parts | ({"vector": vector} if vector else {})}}}


def derives_vectors(settings: Json) -> bool:
    """Whether OpenSearch would cut our vector out of each `_source`, and put it back on reading.

    That reprints the owner's numbers. And in 3.5.0, one scroll over such an index makes it unreadable.
    """
    derived = settings.get("knn.derived_source", {}).get("enabled")
    return bool(settings.get("knn") == derived == "true")


def our_mapping(description: Json, into: str) -> Json | None:
    """`description` is one index's part of the answer to `GET /INDEX`."""
    found: Json | None = description.get("mappings", {}).get("properties", {}).get(into)
    return found


def recorded(description: Json, into: str) -> Json | None:
    """The model, fields and settings that the field was made with; None if it is not there, or not ours."""
    parts = (our_mapping(description, into) or {}).get("properties", {})
    pieces = {n: piece for name in _RECORDING for n, piece in parts.get(name, {}).get("meta", {}).items()}
    try:
        record: Json = json.loads("".join(pieces[n] for n in sorted(pieces, key=int)))
        # Whoever may change a mapping must not thereby choose where gistrank connects.
        shaping = {name: value for name, value in record["settings"].items() if name in _SHAPING}
        return {"model": str(record["model"]), "fields": dict(record["fields"]), "settings": shaping}
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def is_recorded(recipe: Recipe, description: Json) -> bool:
    return recorded(description, recipe.into) == _record(recipe)


def recipe_for(record: Json | None, settings: Configuration, into: str, fields: Mapping[str, str]) -> Recipe:
    """What is given wins, and what is not follows the record. Two models' vectors cannot share a field."""
    record = record or {"model": canonical_model(settings.model), "fields": {}, "settings": {}}
    if settings.model and canonical_model(settings.model) != record["model"]:
        raise MismatchError(
            f"the field {into!r} holds the vectors of {record['model']}; give that model, or another --into"
        )
    followed = settings.updated(**(record["settings"] | settings.given() | {"model": record["model"]}))
    return Recipe(followed, into, record["fields"] | dict(fields))


def may_hold(mappings: Json, path: str) -> bool:
    """False only where a document with this dotted field would have left it in the mapping."""
    step, _, rest = path.partition(".")
    if "properties" not in mappings or str(mappings.get("dynamic")).lower() not in ("none", "true", "strict"):
        return True
    return step in mappings["properties"] and (not rest or may_hold(mappings["properties"][step], rest))


def harms(description: Json) -> Iterator[str]:
    """Each reason why the index's documents cannot be read, written back, and be the same."""
    mappings, settings = description["mappings"], description["settings"]["index"]
    source = mappings.get("_source", {})
    if description.get("data_stream") or "_data_stream_timestamp" in mappings:
        yield "it is a data stream, which takes only new documents"
    if source.get("enabled") is False or source.get("includes") or source.get("excludes"):
        yield "its `_source` leaves fields out, and a rewrite would drop them"
    mode = source.get("mode") or settings.get("mapping", {}).get("source", {}).get("mode", "stored")
    derived = settings.get("derived_source", {}).get("enabled") == "true"
    if mode.lower() != "stored" or derived or settings.get("mode") in ("time_series", "logsdb"):
        yield "it does not keep each `_source` as it was sent"
    if settings.get("final_pipeline", "_none") != "_none":
        yield "its final pipeline would run on each document a second time"
    if '"type": "semantic_text"' in json.dumps(mappings):
        yield "its `semantic_text` fields would be computed again"
    if any(settings.get("blocks", {}).get(block) == "true" for block in ("write", "read_only")):
        yield "it is blocked against writes"
    amount = re.fullmatch(r"(-?[\d.]+)\s*([a-z]*)", settings.get("gc_deletes", "60s").lower())
    if not amount or float(amount[1]) * _SECONDS.get(amount[2], 0) < _LEAST_GC_DELETES:
        yield f"its `gc_deletes` is under {_LEAST_GC_DELETES} seconds, so a rewrite could undo a delete"


def _record(recipe: Recipe) -> Json:
    shaping = recipe.settings.model_dump(mode="json", include=_SHAPING, exclude_defaults=True)
    return {"model": recipe.settings.model, "fields": dict(recipe.fields), "settings": shaping}
