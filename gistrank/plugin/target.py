"""Someone's index: checked, and given our field's mapping."""

import logging
from collections.abc import Mapping
from typing import Self

from gistrank.configuration import Configuration
from gistrank.encoders.loading import load_encoder
from gistrank.errors import InputError, NotFoundError, StoreError
from gistrank.plugin import mapping
from gistrank.plugin.recipe import Recipe, check_names
from gistrank.records import Json
from gistrank.stores.opensearch.client import WRITE_SECONDS, Client, RefusedError

log = logging.getLogger(__name__)

_NO_SUCH_ID = "gistrank-has-no-such-document"
_PLAIN_VECTOR = {"type": "float", "index": False, "doc_values": False}


class Target:
    """The index or alias at `settings.store`."""

    def __init__(self, settings: Configuration, into: str = "gistrank") -> None:
        if "://" not in settings.store:
            raise InputError(f"{settings.store!r:.80} is no server's index; write http[s]://HOST:PORT/INDEX")
        self.settings, self.into, self.client = settings, into, Client(settings)
        self.name = self.client.address.index
        self.location = f"{self.client.server}/{self.name}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def describe(self) -> dict[str, Json]:
        """The mappings and settings of each index that the name stands for."""
        described: dict[str, Json] | None = self.client.find("GET", f"/{self.name}")
        if not described:
            raise NotFoundError(f"there is no index at {self.location}")
        if any("gistrank" in one["mappings"].get("_meta", {}) for one in described.values()):
            raise StoreError(f"{self.location} is gistrank's own index, whose documents are enriched already")
        return described

    def recipe(self, described: Mapping[str, Json], fields: Mapping[str, str]) -> Recipe:
        check_names(self.into, fields)
        recipes: list[Recipe] = []
        for index, description in described.items():
            if record := mapping.recorded(description, self.into):
                settings = recipes[0].settings if recipes else self.settings
                recipes.append(mapping.recipe_for(record, settings, self.into, fields))
            elif mapping.our_mapping(description, self.into):
                raise StoreError(f"{index} has a field {self.into!r} of its own; choose another with --into")
        return recipes[0] if recipes else mapping.recipe_for(None, self.settings, self.into, fields)

    def check_fields(self, described: Mapping[str, Json], fields: Mapping[str, str]) -> None:
        """A mistyped name would replace each document's keyphrases by those of its title alone."""
        for ours, theirs in fields.items():
            if (
                not any(mapping.may_hold(one["mappings"], theirs) for one in described.values())
                and self.count()
            ):
                known = sorted({name for one in described.values() for name in one["mappings"]["properties"]})
                raise InputError(
                    f"--field {ours}={theirs}: {self.name} has no such field, only {', '.join(known):.300}"
                )

    def check_rewritable(self, described: Mapping[str, Json]) -> None:
        for index, description in described.items():
            if reasons := list(mapping.harms(description)):
                raise StoreError(
                    f"{index} cannot be enriched in place: {'; '.join(reasons)}. Nothing was written. "
                    "For new documents, run `gistrank enrich --mapping-only`, and write through "
                    "`gistrank proxy`"
                )

    def check_sees_all(self, index: str) -> None:
        """A user from whom fields are hidden would write documents back without them. The servers refuse
        such a user any update, even of a document that does not exist."""
        try:
            self.client.request("POST", f"/{index}/_update/{_NO_SUCH_ID}", {"doc": {}}, routing="0")
        except RefusedError as error:
            if error.kind != "document_missing_exception":
                raise StoreError(
                    f"this user cannot enrich {index}: it needs the right to update documents, and no "
                    f"field-level or document-level security. The server says: {error}"
                ) from None

    def add_mapping(self, described: Mapping[str, Json], recipe: Recipe) -> None:
        for index, description in described.items():
            if mapping.is_recorded(recipe, description):
                continue
            if mapping.recorded(description, self.into):
                log.warning("%s: the fields or settings have changed, and are recorded anew", index)
                self._put(index, mapping.definition(recipe, None))
                continue
            try:
                self._put(index, self.definition(description, recipe))
            except RefusedError as error:
                if "[knn_vector]" not in str(error):
                    raise
                log.warning("%s has no k-NN plugin, so the vectors are kept but cannot be searched", index)
                self._put(index, mapping.definition(recipe, _PLAIN_VECTOR))

    def definition(self, description: Json, recipe: Recipe) -> Json:
        dimension = load_encoder(recipe.settings.model, recipe.settings.device).dimension
        settings = description["settings"]["index"]
        vector = self.client.dialect.vector_mapping(dimension, graph=settings.get("knn") == "true")
        return mapping.definition(recipe, vector, derived=mapping.derives_vectors(settings))

    def count(self) -> int:
        return int(self.client.request("GET", f"/{self.name}/_count")["count"])

    def refresh(self) -> None:
        self.client.request("POST", f"/{self.name}/_refresh", timeout=WRITE_SECONDS)

    def _put(self, index: str, definition: Json) -> None:
        self.client.request("PUT", f"/{index}/_mapping", definition, timeout=WRITE_SECONDS)
