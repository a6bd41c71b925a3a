"""Reading an index of format 1, as far as `get`, `export` and its migration need."""

import json
from sqlite3 import Connection
from typing import Any

import numpy as np

from gistrank.records import Enrichment, Entry, Json, Keyphrase, Write

OPENSEARCH_FIELDS = "version,sender_versioned,source,details,lang"


def sqlite_entries(db: Connection, g: int, clause: str, arguments: list[Any]) -> list[Entry]:
    rows = db.execute(
        f"""SELECT id, version, sender_versioned, source, details, lang, fingerprint FROM entries_{g}
            LEFT JOIN sources_{g} USING (doc) LEFT JOIN content_{g} USING (doc) WHERE {clause}""",
        arguments,
    )
    return [_entry(*row) for row in rows.fetchall()]


def opensearch_entry(id_: str, document: Json) -> Entry:
    version, by_sender, source, details, lang = map(document.get, OPENSEARCH_FIELDS.split(","))
    return _entry(id_, version, by_sender, source, details, lang, None)


def _entry(
    id_: str, version: Any, by_sender: Any, source: Any, details: Any, lang: Any, fingerprint: Any
) -> Entry:
    write = Write(id_, version, bool(by_sender), source and json.loads(source))
    if source is None:
        return Entry(write)
    details = json.loads(details)
    keyphrases = tuple(map(Keyphrase.from_json, details["keyphrases"]))
    enrichment = Enrichment("", "", lang, keyphrases, (), {}, None, np.empty((0, 0), np.float32))
    return Entry(write, enrichment, fingerprint or details["fingerprint"])
