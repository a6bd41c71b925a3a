"""The settings that shape what an index stores. One that is not given follows the index's record, and one
that is given changes it."""

import json
import logging

from gistrank.configuration import Configuration
from gistrank.ingest.pipeline import Enricher
from gistrank.records import Json
from gistrank.stores.protocol import Store
from gistrank.tagging.settings import EnrichmentSettings

log = logging.getLogger(__name__)

_NAMES = set(EnrichmentSettings.model_fields)


class RecordedSettings:
    def __init__(self, store: Store, settings: Configuration) -> None:
        self._store, self._shelf, self._settings = store, store.shelf("settings"), settings
        # Recorded once. After that this process follows the record too, so two can never take turns.
        self.unrecorded = {name: value for name, value in settings.given().items() if name in _NAMES}
        self._known: tuple[int, Configuration] | None = None

    def stored(self) -> Json:
        """The record; empty where there is none."""
        return dict(json.loads(self._shelf.read()[1] or "{}"))

    def in_force(self) -> Configuration:
        """Cheap: on a cluster, another process's change shows within two seconds."""
        number, known = self._shelf.number(), self._known
        if not known or known[0] != number:
            known = self._known = (number, self._settings.updated(**self.stored() | self.unrecorded))
        return known[1]

    def record(self, inherited: Json | None = None) -> Configuration:
        """Record what was given, and return the settings in force. A new record starts from `inherited`."""
        while True:
            number, text = self._shelf.read()
            old = json.loads(text or "{}")
            settings = self._settings.updated(**(old or inherited or {}) | self.unrecorded)
            new = settings.model_dump(mode="json", include=_NAMES)
            if new == old:
                break
            Enricher(settings)  # a wrong list of processors must not be recorded
            if self._shelf.publish(number + 1, json.dumps(new).encode()):
                self._tell(old, new)
                break
        if self.unrecorded:
            self.unrecorded, self._known = {}, None
        return settings

    def _tell(self, old: Json, new: Json) -> None:
        for name in (name for name in old if old[name] != new[name]):
            was, now = (",".join(v) if isinstance(v, list) else v for v in (old[name], new[name]))
            log.warning(
                "%s: GISTRANK_%s changes from %s to %s. It applies to stored documents once they are sent "
                "again or reindexed.",
                *(self._store.location, name.upper(), was, now),
            )
