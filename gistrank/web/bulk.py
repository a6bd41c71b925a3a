"""The wire format of OpenSearch's `_bulk`: actions in, items out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gistrank.documents import FIELD_NAMES, check_id, check_version, plain_name
from gistrank.errors import InputError
from gistrank.ingest.accepting import accept, accept_delete
from gistrank.readers.fields import rename
from gistrank.records import Json, Outcome, Write
from gistrank.settings import Settings
from gistrank.web.parsing import lines, parse_json
from gistrank.web.replies import Refusal

SUPPORTED = ("index", "create", "delete")
_KNOWN = (*SUPPORTED, "update")
_READ = {"_index", "_id", "version", "version_type"}
_HARMLESS = {"_type", "require_alias", "retry_on_conflict"}
_ITEM_ERRORS = {
    400: "illegal_argument_exception",
    404: "index_not_found_exception",
    409: "version_conflict_engine_exception",
}


@dataclass(frozen=True, slots=True)
class Action:
    origin: str
    name: str
    options: Json
    source: bytes | None


@dataclass(slots=True)
class Item:
    """One action on its way to an answer."""

    name: str
    index: Any
    id: Any
    write: Write | None = None
    refusal: Refusal | None = None
    only_new: bool = False  # a `create` that names its id; with none, nothing is in its way
    outcome: Outcome | None = None  # None: the write is only queued

    def settle(self, outcome: Outcome) -> None:
        assert self.write
        self.refusal, self.outcome = overruled(self.write, outcome), outcome

    def to_json(self) -> Json:
        answer = {"_index": self.index, "_id": self.id}
        if self.refusal or not self.write:
            assert self.refusal
            error = {"type": _ITEM_ERRORS[self.refusal.status], "reason": str(self.refusal)}
            return {self.name: answer | {"status": self.refusal.status, "error": error}}
        existed = self.outcome and self.outcome.existed
        if self.name == "delete":
            result, status = ("not_found", 404) if existed is False else ("deleted", 200)
        else:
            result, status = ("updated", 200) if existed else ("created", 201)
        if self.outcome or self.write.sender_versioned:  # else Redis's clock has given it one
            answer["_version"] = (self.outcome or self.write).version
        shards = {"total": 1, "successful": 1, "failed": 0}
        return {self.name: answer | {"result": result, "_shards": shards, "status": status}}


def overruled(write: Write, outcome: Outcome) -> Refusal | None:
    """Why a write was not stored."""
    if outcome.status == "failed":
        return Refusal(400, outcome.cause)
    if outcome.status == "superseded":
        older = f"version {write.version} is older than the stored one"
        later = "a later write of this id is stored"
        return Refusal(409, outcome.cause or (older if write.sender_versioned else later))
    return None


def actions(body: bytes) -> Iterator[Action]:
    """A broken action line raises: after it, no line can be told for an action or a document."""
    remaining = lines(body)
    held = next(remaining, None)
    if not held:
        raise InputError("body: it holds no actions")
    while held:
        origin, line = held
        name, options = _action(line, origin)
        held, source = next(remaining, None), None
        if held and name != "delete" and (name in _KNOWN or not _is_action(held[1])):
            source, held = held[1], next(remaining, None)
        yield Action(origin, name, options, source)


def read_item(
    action: Action, defaults: Json, is_ours: Callable[[str], bool], settings: Settings, text_field: str | None
) -> Item:
    """`defaults` are the options that the request's address gives."""
    options = defaults | {key: value for key, value in action.options.items() if value is not None}
    item = Item(action.name, _shown(options["_index"]), _shown(options.get("_id")))
    try:
        _check_supported(action.name, options)
        if not isinstance(options["_index"], str) or not is_ours(options["_index"]):
            reason = f"_index {item.index!r:.100} is not this service's; GISTRANK_BULK_INDEXES can add it"
            item.refusal = Refusal(404, reason)
        else:
            item.write = _write(action, options, settings, text_field)
            item.id, item.only_new = item.write.id, action.name == "create" and "_id" in options
    except InputError as error:
        item.refusal = Refusal(400, f"{action.origin}: {error}")
    return item


def refuse_existing(items: Sequence[Item], live: set[str]) -> None:
    """Refuse each `create` of an id that is `live`, or that the request made live before it."""
    for item in items:
        if not item.write:
            continue
        if item.only_new and item.id in live:
            item.write, item.refusal = None, Refusal(409, f"{item.id!r} exists already; `index` replaces it")
        else:
            (live.discard if item.name == "delete" else live.add)(item.id)


def _action(line: bytes, origin: str) -> tuple[str, Json]:
    action = parse_json(line, origin)
    match list(action.items()) if isinstance(action, dict) else None:
        case [(name, dict(options))]:
            return name, options
    raise InputError(f'{origin}: expected an action, such as {{"index": {{"_id": "a"}}}}')


def _is_action(line: bytes) -> bool:
    with suppress(InputError):
        return _action(line, "")[0] in _KNOWN
    return False


def _shown(value: object) -> str | None:
    return None if value is None else str(value)[:1024]


def _check_supported(name: str, options: Mapping[str, Any]) -> None:
    if name not in SUPPORTED:
        raise InputError(f"the action `{name:.40}` is not supported; use index, create or delete")
    if unknown := options.keys() - _READ - _HARMLESS:
        raise InputError(f"`{min(unknown):.40}` is not supported")
    kind = options.get("version_type", "external" if "version" in options else "internal")
    if kind not in ("external", "external_gt") and ("version" in options or kind != "internal"):
        raise InputError(f"version_type {kind!r:.40} is not supported; use external")
    if kind != "internal" and "version" not in options:
        raise InputError("version_type external needs a `version`")


def _write(action: Action, options: Json, settings: Settings, text_field: str | None) -> Write:
    if action.name == "delete":
        if "_id" not in options:
            raise InputError("`delete` needs an `_id`")
        return accept_delete(options["_id"], options.get("version"), settings)
    if action.source is None:
        raise InputError(f"no document follows `{action.name}`")
    source = parse_json(action.source, "its document")
    if not isinstance(source, dict):
        raise InputError("its document must be a JSON object")
    rename(source, {"text": text_field} if text_field else {})
    if not any(plain_name(key) in (*FIELD_NAMES["text"], *FIELD_NAMES["title"]) for key in source):
        raise InputError(
            f"no text or title among its fields ({', '.join(source):.200}); "
            "GISTRANK_BULK_TEXT_FIELD can name one"
        )
    # As in OpenSearch, only the action names the id and the version. The document's own stay, as metadata.
    source = {
        "given_version" if plain_name(key) == "version" else key: value for key, value in source.items()
    }
    if "_id" in options:
        id_ = check_id(options["_id"], settings)
        if str(source.setdefault("id", id_)) != id_:
            source |= {"given_id": source["id"], "id": id_}
    if "version" in options:
        source["version"] = check_version(options["version"])
    return accept(source, settings)
