"""What an index of an earlier version needs, besides being enriched again."""

import hashlib
import json
import secrets
import time
from itertools import chain

from gistrank.configuration import Configuration
from gistrank.dates import iso
from gistrank.documents import content_hash
from gistrank.errors import MismatchError
from gistrank.stores.protocol import Generation, Store
from gistrank.text.analysis import ANALYSIS_VERSION
from gistrank.text.tagkeys import tag_key
from gistrank.vocabulary.rules import in_force

# The settings that format 1 hashed into each document's fingerprint, in their order, with its defaults.
_FORMAT_ONE_SETTINGS = {
    "processors": ["vectors", "keyphrases", "sentences"],
    "keyphrase_method": "attention",
    "keyphrase_count": 10,
    "keyphrase_diversity": 0.35,
    "alias_threshold": 0.8,
    "use_filtered": True,
    "sentence_count": 3,
    "sentence_diversity": 0.3,
}


def check_settings(old: Generation, settings: Configuration, location: str) -> None:
    """Format 1 recorded no settings. Under others than its own, a redacting processor could be lost."""
    given = {name: value for name, value in settings.given().items() if name in _FORMAT_ONE_SETTINGS}
    signature = _digest(
        "1 " + json.dumps(_FORMAT_ONE_SETTINGS | given, ensure_ascii=False, separators=(",", ":")), 8
    )
    documents, others, example = 0, 0, ""
    for entry in old.scan():
        if source := entry.write.source:
            documents += 1
            if entry.fingerprint != _digest(f"{content_hash(source)} {signature}", 16):
                others, example = others + 1, example or entry.write.id
    if others:
        raise MismatchError(
            f"{others:,} of the {documents:,} documents of {location}, such as {example!r}, were enriched "
            "under other settings than those given now, and its format does not say which. Run this again "
            "with the GISTRANK_PROCESSORS and the other tagging settings that their ingest had, or add "
            "--force to use the present ones for all. Nothing was changed"
        )


def rekey_rules(old: Generation, store: Store) -> None:
    """Editors' rules name tags by their keys. Where a label has another key now, a rule says so."""
    if old.record.analysis == ANALYSIS_VERSION:
        return
    languages, changes = list(old.facet("lang")) or ["en"], {}
    for rule in in_force(store.rules()):
        for key, _, label in chain(rule["names"], *rule.get("entries", ())):
            keys = [tag_key(label, lang) for lang in languages]
            if key not in keys and keys[0]:
                changes[key, label] = keys[0]
    if changes:
        listed = [[*name, key] for name, key in changes.items()]
        rule = {"id": secrets.token_hex(4), "at": iso(int(time.time())), "kind": "rekey", "names": []}
        store.add_rule(rule | {"keys": listed})


def _digest(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()
