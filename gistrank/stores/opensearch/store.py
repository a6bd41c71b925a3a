"""An index as a whole: its generations behind an alias, and its editors' rules."""

import os
from typing import Any

from gistrank.errors import ForeignIndexError, StaleGenerationError
from gistrank.records import Json
from gistrank.settings import Settings
from gistrank.stores.opensearch.address import SEPARATOR
from gistrank.stores.opensearch.cards import RecentCards
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client, RefusedError
from gistrank.stores.opensearch.generation import OpenSearchGeneration
from gistrank.stores.opensearch.health import check_health
from gistrank.stores.opensearch.mapping import generation_definition, public_alias
from gistrank.stores.opensearch.recent import Recent
from gistrank.stores.opensearch.rules import RuleList
from gistrank.stores.opensearch.shelf import OpenSearchShelf
from gistrank.stores.protocol import Generation, IndexRecord, Shelf

_DESCRIPTION = "*.mappings._meta,*.settings.index.number_of_shards,*.settings.index.replication"


class OpenSearchStore:
    is_remote = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client = Client(settings)
        self.name = self._client.address.index
        self.location = f"{self._client.server}/{self.name}"
        self._stem = self.name + SEPARATOR
        self._opened: dict[str, OpenSearchGeneration] = {}  # by write alias
        self._shelves: dict[str, Shelf] = {}
        self._cards = RecentCards()
        self._live = Recent(self._read_live)
        self._rules = RuleList(self._client, f"{self._stem}rules", settings)

    def live(self) -> Generation | None:
        return self._live.get()

    def generations(self) -> list[Generation]:
        return list(self._read_generations())

    def create(self, record: IndexRecord) -> Generation:
        index = f"{self._stem}{record.generation}"
        live = self._read_live()
        if not live or live.record.generation < record.generation:
            try:
                self._create(index, record, knn=True)
            except RefusedError as error:
                if "unknown setting [index.knn]" not in str(error):
                    raise
                self._create(index, record, knn=False)
        self._live.forget()
        if not (described := self._describe(index)):
            raise self._stale()
        return self._open(index, described[index])

    def promote(self, generation: Generation) -> None:
        number, live, generations = generation.record.generation, self._read_live(), self._read_generations()
        chosen = next((other for other in generations if other.record == generation.record), None)
        if chosen is None or (live and live.record.generation > number):
            raise self._stale()
        older = [other for other in generations if other.record.generation < number]
        actions: list[Json] = [
            {"remove": {"index": other.index, "aliases": [self.name, other.write_alias], "must_exist": False}}
            for other in older
        ]
        actions.append({"add": {"index": chosen.index, "alias": self.name, **public_alias()}})
        self._client.request("POST", "/_aliases", {"actions": actions}, timeout=WRITE_SECONDS)
        self._live.forget()
        for other in older:  # this returns once the writes that were under way have ended
            blocked = self._client.find("PUT", f"/{other.index}/_block/write", timeout=WRITE_SECONDS)
            if blocked and not blocked["acknowledged"]:
                raise self._client.failure(503, f"writes to {other.index} could not be stopped")

    def drop(self, generation: Generation) -> None:
        live = self._read_live()
        if not live or live.record.generation != generation.record.generation:
            self._client.find("DELETE", f"/{self._stem}{generation.record.generation}", timeout=WRITE_SECONDS)

    def rules(self) -> list[Json]:
        return self._rules.all()

    def add_rule(self, rule: Json) -> None:
        self._rules.append(rule)

    def shelf(self, name: str) -> Shelf:
        if name not in self._shelves:
            self._shelves[name] = OpenSearchShelf(self._client, f"{self._stem}rules", name, self._settings)
        return self._shelves[name]

    def health(self) -> list[tuple[str, bool, str]]:
        return check_health(self._client, f"{self._stem}*")

    def was_replaced(self) -> bool:
        return False  # each generation has an alias of its own, which a stale writer does not find

    def cluster_id(self) -> str | None:
        uuid = self._client.about(timeout=3).get("cluster_uuid")
        return None if uuid == "_na_" else uuid

    def close(self) -> None:
        self._client.close()

    def _create(self, index: str, record: IndexRecord, knn: bool) -> None:
        write_alias = f"{self._stem}write-{os.urandom(6).hex()}"
        definition = generation_definition(record, self._settings, write_alias, knn, self._client.dialect)
        if record.generation == 1:
            definition["aliases"][self.name] = public_alias()
        self._client.create_index(index, definition)

    def _describe(self, pattern: str) -> dict[str, Any]:
        return self._client.find("GET", f"/{pattern}", filter_path=_DESCRIPTION) or {}

    def _is_generation(self, index: str, description: Json) -> bool:
        return index.startswith(self._stem) and "gistrank" in description.get("mappings", {}).get("_meta", {})

    def _read_live(self) -> OpenSearchGeneration | None:
        described = self._describe(self.name)
        if not all(self._is_generation(*item) for item in described.items()):
            raise ForeignIndexError(
                f"{self.location} is an index that gistrank did not make; `gistrank enrich {self.location}` "
                "adds to it in place. To copy its documents, run "
                f"`gistrank reindex --from {self.location} --store {self.location}-tagged`"
            )
        opened = [self._open(*item) for item in described.items()]
        return max(opened, key=lambda generation: generation.record.generation, default=None)

    def _read_generations(self) -> list[OpenSearchGeneration]:
        described = self._describe(f"{self._stem}*")
        opened = [self._open(*item) for item in described.items() if self._is_generation(*item)]
        return sorted(opened, key=lambda generation: generation.record.generation)

    def _open(self, index: str, description: Json) -> OpenSearchGeneration:
        meta = description["mappings"]["_meta"]["gistrank"]
        record = IndexRecord.from_stored(meta["record"], self.location)
        if opened := self._opened.get(meta["write_alias"]):
            return opened
        settings = description["settings"]["index"]
        shards, lagging = (
            int(settings["number_of_shards"]),
            settings.get("replication") == {"type": "SEGMENT"},
        )
        self._client.await_shards(index, shards)
        generation = OpenSearchGeneration(
            self._client, index, record, meta, shards, self._rules, self._cards, self._live.forget, lagging
        )
        return self._opened.setdefault(generation.write_alias, generation)

    def _stale(self) -> StaleGenerationError:
        self._live.forget()
        return StaleGenerationError(f"{self.location} was reindexed meanwhile")
