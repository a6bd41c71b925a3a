"""What `gistrank doctor` asks of a cluster."""

import re
from collections.abc import Callable

from gistrank.records import Json
from gistrank.stores.opensearch.client import Client, RefusedError

_DISK = "cluster.routing.allocation.disk."
_UNITS = ["b", "kb", "mb", "gb", "tb", "pb"]

Finding = tuple[bool, str]


def check_health(client: Client, indexes: str) -> list[tuple[str, bool, str]]:
    checks: dict[str, Callable[[], Finding]] = {
        client.dialect.product: lambda: _version(client),
        **({} if client.dialect.is_elastic else {"k-NN plugin": lambda: _plugin(client)}),
        "cluster health": lambda: _status(client),
        "disk": lambda: _disk(client),
        "write blocks": lambda: _blocks(client, indexes),
    }
    return [(name, *_permitted(check)) for name, check in checks.items()]


def _permitted(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except RefusedError as error:
        if error.status != 403:
            raise
        return True, "not checked, as this user may not monitor the cluster"


def _version(client: Client) -> Finding:
    nodes = client.request("GET", "/_nodes", filter_path="nodes.*.version")["nodes"].values()
    return True, "version " + ", ".join(sorted({node["version"] for node in nodes}))


def _plugin(client: Client) -> Finding:
    for plugin in client.request("GET", "/_cat/plugins", format="json"):
        if plugin["component"] == "opensearch-knn":
            return True, f"version {plugin['version']}"
    return False, "not installed: no semantic search, and hybrid search re-scores the lexical hits"


def _status(client: Client) -> Finding:
    health = client.request("GET", "/_cluster/health")
    unassigned = f", {health['unassigned_shards']} shards unassigned" if health["unassigned_shards"] else ""
    return health["status"] != "red", health["status"] + unassigned


def _disk(client: Client) -> Finding:
    """Past the high watermark no index can be made, and soon after none takes writes."""
    levels = client.request("GET", "/_cluster/settings", include_defaults="true", flat_settings="true")
    settings = levels["defaults"] | levels["persistent"] | levels["transient"]
    mark = settings[f"{_DISK}watermark.high"]
    nodes = client.request("GET", "/_nodes/stats/fs")["nodes"].values()
    disks = [node["fs"]["total"] for node in nodes if node["fs"]["total"].get("total_in_bytes")]
    used = max((1 - disk["available_in_bytes"] / disk["total_in_bytes"] for disk in disks), default=0)
    if settings[f"{_DISK}threshold_enabled"] == "false":
        return True, f"{used:.0%} used; watermarks are off"
    if any(disk["available_in_bytes"] < _bytes_to_keep_free(mark, disk) for disk in disks):
        return False, f"{used:.0%} used, past the high watermark of {mark}; free some space"
    return True, f"{used:.0%} used; the high watermark is {mark}"


def _bytes_to_keep_free(mark: str, disk: Json) -> float:
    """A watermark is the share used, as `90%` or `0.9`, or the space left, as `20gb` or `20g`."""
    number, unit = re.split(r"(?<=\d)\s*(?=[^\d.]|$)", mark.strip().lower(), maxsplit=1)
    if unit in ("%", ""):
        return float(disk["total_in_bytes"] * (1 - float(number) / (100 if unit else 1)))
    return float(number) * 1024.0 ** _UNITS.index(unit.removesuffix("b") + "b")


def _blocks(client: Client, indexes: str) -> Finding:
    """A replaced generation is blocked on purpose. It has lost its aliases, so it is told apart by that."""
    blocks = client.request("GET", "/_cluster/state/blocks")["blocks"]
    found = [block["description"] for block in blocks.get("global", {}).values()]
    for index, about in client.request("GET", f"/{indexes}/_alias", expand_wildcards="all").items():
        if about["aliases"] or index.endswith("rules"):
            own = blocks.get("indices", {}).get(index, {}).values()
            found += [f"{index}: {block['description']}" for block in own]
    return not found, "; ".join(found) or "none"
