"""Which ledger belongs to an index."""

import hashlib

from gistrank.errors import GistrankError, UnavailableError
from gistrank.stores.protocol import Store
from gistrank.workers.broker import Broker


def own_prefix(store: Store) -> str:
    digest = hashlib.blake2b(store.location.encode(errors="backslashreplace"), digest_size=6).hexdigest()
    return f"gistrank:{digest}:"


def ledger_prefix(broker: Broker, store: Store, *, create: bool) -> str | None:
    """What all the keys of an index's ledger start with; None if it has none yet, unless `create`.

    A SQLite file is known by its absolute path. One cluster may have many addresses, such as one inside a
    container network and one outside, so the first use of each is matched by the cluster's id.
    """
    if not store.is_remote:
        return own_prefix(store)
    with broker.explained():
        known = {k.decode(): v.decode() for k, v in broker.client.hgetall(addresses_key(store)).items()}
        if store.location in known:
            return str(known[store.location])
        if not known and not create:
            return None
        clusters = {prefix: broker.client.hget(f"{prefix}meta", "cluster") for prefix in known.values()}
        try:
            cluster = store.cluster_id()
        except GistrankError as error:
            if any(clusters.values()):
                raise UnavailableError(
                    f"{error}. It must answer once, to tell whether {store.location} is the same index as "
                    f"{next(iter(known))}, which has a queue on this Redis"
                ) from None
            cluster = None
        same = [prefix for prefix, its in clusters.items() if its and its.decode() == cluster]
        by_name = [prefix for prefix, its in clusters.items() if not its or not cluster]
        prefix = (same or by_name or [own_prefix(store)])[0]
        # Of those that arrive together, one wins; the others look again, and may then share its ledger.
        pairs = [addresses_key(store), f"{prefix}meta", len(known), store.location, prefix, cluster or ""]
        won = broker.client.eval(_REGISTER, 2, *pairs)
    return prefix if won else ledger_prefix(broker, store, create=True)


def note_cluster(broker: Broker, store: Store, prefix: str) -> None:
    """Record which cluster a worker has reached: it may have been down, or been replaced, since."""
    if cluster := store.cluster_id():
        with broker.explained():
            broker.client.hset(f"{prefix}meta", "cluster", cluster)


_REGISTER = """
if redis.call('HLEN', KEYS[1]) ~= tonumber(ARGV[1]) then return 0 end
redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])
if ARGV[4] ~= '' then redis.call('HSET', KEYS[2], 'cluster', ARGV[4]) end
return 1
"""


def addresses_key(store: Store) -> str:
    return f"gistrank:addresses:{store.name}"
