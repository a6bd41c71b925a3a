"""A file's own names for our fields, and its own order of day and month."""

from collections.abc import Mapping

from gistrank.dates import with_order
from gistrank.documents import FIELD_NAMES, plain_name
from gistrank.errors import InputError
from gistrank.records import Json

_MISSING = object()


def check_fields(fields: Mapping[str, str]) -> None:
    if unknown := sorted(set(fields) - set(FIELD_NAMES)):
        raise InputError(
            f"--field: no field is named {unknown[0]!r}; the fields are {', '.join(FIELD_NAMES)}"
        )


def rename(data: Json, fields: Mapping[str, str]) -> set[str]:
    """Put the user's keys under our names, and say which were found. What is in the way becomes `given_*`."""
    if not fields:
        return set()
    keys = {plain_name(key): key for key in data} | {key: key for key in data}
    own = {theirs: keys.get(theirs, keys.get(plain_name(theirs))) for theirs in fields.values()}
    found = {
        ours: data[key] if (key := own[theirs]) else _nested(data, theirs) for ours, theirs in fields.items()
    }
    found = {ours: value for ours, value in found.items() if value is not _MISSING}
    for key in set(own.values()) - {None}:
        del data[str(key)]
    for ours, value in found.items():
        if ours in data:
            data[f"given_{ours}"] = data[ours]
        data[ours] = value
    return {fields[ours] for ours in found}


def _nested(value: object, dotted: str) -> object:
    for key in dotted.split("."):
        value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def settle_dates(data: Json, order: str | None) -> None:
    for key, value in data.items() if order else ():
        if isinstance(value, str) and plain_name(key) in FIELD_NAMES["published"]:
            data[key] = with_order(value, day_first=order == "day")
