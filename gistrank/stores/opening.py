"""Which store a setting names."""

from gistrank.errors import InputError
from gistrank.settings import Settings
from gistrank.stores.protocol import Store


def open_store(settings: Settings) -> Store:
    scheme, is_url, _ = settings.store.partition("://")
    if not is_url:
        from gistrank.stores.sqlite.store import SqliteStore

        return SqliteStore(settings.store)
    if scheme.lower() not in ("http", "https"):
        raise InputError(f"a store is a SQLite file or http[s]://HOST:PORT/INDEX, not a {scheme}:// address")
    from gistrank.stores.opensearch.store import OpenSearchStore

    return OpenSearchStore(settings)
