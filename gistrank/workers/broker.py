"""The Redis server: its address, its failures as ours, and whether it can be trusted with documents."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from gistrank.errors import InputError, StoreError, UnavailableError
from gistrank.records import Json

TIMEOUTS = {"socket_connect_timeout": 3, "socket_timeout": 10, "socket_keepalive": True}
# Redis needs room for its buffers, for rewriting its log, and for the workers' own bookkeeping.
USABLE_MEMORY = 0.6


class BacklogFullError(UnavailableError):
    """The ledger takes no more until the workers have caught up."""


class Broker:
    """One Redis database. It connects on first use. Safe to share between threads."""

    def __init__(self, url: str) -> None:
        self.location, self.credentials, self.tls = _parse(url)
        self.client: Any = redis.Redis.from_url(
            self.location, retry=Retry(NoBackoff(), 0), **self.credentials, **self.tls, **TIMEOUTS
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except redis.AuthenticationError:
            raise StoreError(
                f"Redis at {self.location} refuses the user or password; "
                "give them as redis://USER:PASSWORD@HOST:PORT/0"
            ) from None
        except redis.OutOfMemoryError:
            raise BacklogFullError(f"Redis at {self.location} is out of memory (maxmemory)") from None
        except redis.ResponseError as error:  # a replica, a full disk, a user without rights
            if isinstance(
                error, redis.exceptions.ClusterError | redis.exceptions.AskError
            ) or "cluster" in str(error):
                raise self._is_cluster() from None
            self.client.connection_pool.disconnect(
                inuse_connections=False
            )  # the address may have a new master
            raise UnavailableError(f"Redis at {self.location} refuses: {error!s:.300}") from None
        except redis.RedisError as error:
            why = re.sub(r"^Error -?\d+ connecting to \S+ ", "", str(error)).rstrip(".")
            if "CERTIFICATE_VERIFY_FAILED" in why:
                why = "its certificate is not trusted; name its CA's file by adding ?ssl_ca_certs=FILE"
            raise UnavailableError(f"cannot reach Redis at {self.location}: {why:.300}") from None

    def info(self) -> Json:
        """The server's account of its memory and persistence. It must be a single server, and a master."""
        found = self._info()
        if found.get("role") == "slave":  # after a failover, only a new connection reaches the new master
            self.client.connection_pool.disconnect(inuse_connections=False)
            found = self._info()
        if found.get("cluster_enabled"):
            raise self._is_cluster()
        if found.get("role") == "slave":
            raise UnavailableError(f"Redis at {self.location} is a replica, which takes no writes")
        return found

    def microseconds(self) -> int:
        """The server's time: one clock for all senders."""
        with self.explained():
            seconds, part = self.client.time()
        return int(seconds * 10**6 + part)

    def fsync_policy(self) -> str | None:
        """None where CONFIG is turned off, as it is at many hosts."""
        with self.explained():
            try:
                return self.client.config_get("appendfsync").get("appendfsync")  # type: ignore[no-any-return]
            except redis.ResponseError:
                return None

    def close(self) -> None:
        self.client.close()

    def _info(self) -> Json:
        with self.explained():
            pipeline = self.client.pipeline(transaction=False)
            for section in ("memory", "persistence", "replication", "cluster"):
                pipeline.info(section)
            sections = pipeline.execute(raise_on_error=False)
        return {name: value for part in sections if isinstance(part, dict) for name, value in part.items()}

    def _is_cluster(self) -> StoreError:
        return StoreError(
            f"{self.location} is a Redis Cluster, which cannot hold a queue; use a single server"
        )


def evicts(info: Json) -> str | None:
    """The fault, if this Redis drops keys when it is full. The `volatile` policies spare ours."""
    if info.get("maxmemory") and info["maxmemory_policy"].startswith("allkeys"):
        return (
            f"maxmemory-policy is {info['maxmemory_policy']}, which drops queued documents when memory is "
            "short; set it to noeviction"
        )
    return None


def forgets(info: Json) -> str | None:
    """The fault, if this Redis loses writes when it stops."""
    if info.get("aof_enabled") == 0:
        return (
            "appendonly is off, so queued documents are LOST if Redis crashes; "
            "start it with --appendonly yes --appendfsync always"
        )
    return None


def _parse(url: str) -> tuple[str, Json, Json]:
    """The address as it may be shown, the credentials, and the TLS options."""
    scheme, _, rest = url.strip().partition("://")
    # Cut at the last @ before any parsing: a password with a bare / or # must not be taken for a host.
    secret, _, rest = rest.rpartition("@")
    user, _, password = secret.partition(":")
    address = f"{scheme.lower()}://{rest}"
    try:
        options, parts = redis.connection.parse_url(address), urlsplit(address)
        if parts.scheme == "unix" or not parts.hostname or not re.fullmatch(r"/?\d*/?", parts.path):
            raise ValueError
    except ValueError:
        # The address is not quoted: with its host left out, what looks like a port is a password.
        raise InputError("the broker's address must have the form redis[s]://HOST:PORT/NUMBER") from None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    credentials = {
        "username": unquote(user) or options.get("username"),
        "password": unquote(password) or options.get("password"),
    }
    tls = {name: value for name, value in options.items() if name.startswith("ssl_")}
    return (
        f"{parts.scheme}://{host}:{parts.port or 6379}/{options.get('db', 0)}",
        credentials,
        {"ssl_cert_reqs": "required", "ssl_check_hostname": True} | tls if parts.scheme == "rediss" else {},
    )
