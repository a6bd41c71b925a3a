"""OpenSearch, Elasticsearch and Redis for development, tests and benchmarks, with no Docker.

`python -m scripts.servers up` starts OpenSearch and Redis on their usual loopback ports; `down` stops them
and keeps their data.
"""

import argparse
import base64
import contextlib
import json
import shutil
import socket
import ssl
import subprocess
import sys
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from scripts.process import Server, free_port
from scripts.programs import (
    AS_ROOT,
    OLD_OPENSEARCH_VERSION,
    OPENSEARCH_VERSION,
    ROOT,
    PluginError,
    ServerError,
    certificate,
    install,
    install_elasticsearch,
    install_old_plugin,
    install_plugin,
    java_environment,
    lay_out_home,
)

NOBODY = 65534


class OpenSearch(Server):
    """`quick` leaves out the optimising compiler: a faster start for tests, but no server to time."""

    name = "OpenSearch"
    version = OPENSEARCH_VERSION

    def __init__(
        self,
        folder: Path | None = None,
        port: int | None = None,
        *,
        knn: bool = True,
        quick: bool = True,
        heap: str = "1g",
        settings: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(folder, port)
        self.home = self.folder / "home"
        self.knn, self.quick, self.heap, self.settings = knn, quick, heap, settings or {}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def _prepare(self) -> tuple[list, dict]:
        program, product, prefix, own_settings = self._lay_out()
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": 0,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (self.home / f"config/{program}.yml").write_text(json.dumps(settings | own_settings | self.settings))
        java = [f"-Xms{self.heap}", f"-Xmx{self.heap}", "-XX:-AlwaysPreTouch", "-XX:-UsePerfData"]
        if self.quick:
            java.append("-XX:TieredStopAtLevel=1")
        options: dict = {"env": java_environment(product, self.home, prefix, java)}
        if AS_ROOT:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", self.home], check=True)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        return [self.home / "bin" / program], options

    def _lay_out(self) -> tuple[str, str, Path, dict]:
        """Make the home. Gives the program, its variables' prefix, its Java's folder, and settings."""
        prefix = install(self.version)
        shutil.rmtree(self.home / "plugins", ignore_errors=True)
        lay_out_home(self.home, prefix / "libexec/opensearch")
        if self.knn:
            shutil.copytree(self._knn_plugin(), self.home / "plugins/opensearch-knn")
        return "opensearch", "OPENSEARCH", prefix, {}

    def _knn_plugin(self) -> Path:
        return install_plugin()

    def _answers(self) -> bool:
        return _is_healthy(self.url, {})


class SecuredOpenSearch(OpenSearch):
    """The last of version 2, with TLS and the security plugin. `url` holds the administrator's password."""

    version = OLD_OPENSEARCH_VERSION
    CREDENTIALS = "admin:admin"  # from the plugin's sample configuration

    @property
    def url(self) -> str:
        return f"https://{self.CREDENTIALS}@127.0.0.1:{self.port}"

    def _lay_out(self) -> tuple[str, str, Path, dict]:
        *laid_out, _ = super()._lay_out()
        plugin, config = install_old_plugin("security"), self.home / "config"
        shutil.copytree(plugin, self.home / "plugins/opensearch-security")
        shutil.copytree(plugin / "config", config / "opensearch-security", dirs_exist_ok=True)
        shutil.copytree(certificate().parent, config, dirs_exist_ok=True)
        files = {"pemcert": "test.pem", "pemkey": "test.key", "pemtrustedcas": "test.pem"}
        security = {
            **{
                f"ssl.{on}.{kind}_filepath": file
                for on in ("transport", "http")
                for kind, file in files.items()
            },
            "ssl.http.enabled": True,
            "nodes_dn": ["CN=test"],
            "allow_default_init_securityindex": True,
            "restapi.roles_enabled": ["all_access"],
            "password.hashing.bcrypt.rounds": 4,
        }
        return *laid_out, {f"plugins.security.{name}": value for name, value in security.items()}

    def _knn_plugin(self) -> Path:
        return install_old_plugin("knn")

    def _answers(self) -> bool:
        basic = {"Authorization": f"Basic {base64.b64encode(self.CREDENTIALS.encode()).decode()}"}
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=certificate()))
        return _is_healthy(f"https://127.0.0.1:{self.port}", basic, trust)


class Elasticsearch(OpenSearch):
    name = "Elasticsearch"

    def _lay_out(self) -> tuple[str, str, Path, dict]:
        # Its launcher follows links to find its home, so this home is a copy.
        package = install_elasticsearch()
        if not self.home.exists():
            shutil.copytree(package, self.home)
            (self.home / "tmp").mkdir()
        settings = {"xpack.security.enabled": False, "action.destructive_requires_name": False}
        return "elasticsearch", "ES", install(OLD_OPENSEARCH_VERSION), settings


@contextlib.contextmanager
def cluster(size: int = 2, settings: Sequence[dict] = (), **options: Any) -> Iterator[list[OpenSearch]]:
    """OpenSearch nodes that form one cluster, which the first manages. `settings` has an entry a node."""
    transport = free_port()
    nodes = [OpenSearch(**options) for _ in range(size)]
    with contextlib.ExitStack() as stack:
        for number, node in enumerate(nodes):
            node.settings = {
                "node.name": f"node-{number}",
                "discovery.type": "zen",
                "discovery.seed_hosts": [f"127.0.0.1:{transport}"],
                "cluster.initial_cluster_manager_nodes": ["node-0"],
                **({"node.roles": ["data", "ingest"]} if number else {"transport.port": transport}),
                **(settings[number] if settings else {}),
            }
            stack.push(node)
            node.launch()
        yield [node.start() for node in nodes]


def _is_healthy(url: str, headers: dict[str, str], *handlers: urllib.request.BaseHandler) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), *handlers)
    request = urllib.request.Request(
        f"{url}/_cluster/health?wait_for_status=yellow&timeout=1s", None, headers
    )
    try:
        with direct.open(request, timeout=5):
            return True
    except OSError:
        return False


class Redis(Server):
    """Durable: every write is on disk before it is acknowledged, and nothing is evicted.

    `arguments` are more of `redis-server`'s, such as `["--replicaof", "127.0.0.1", 6379]`.
    """

    name = "Redis"

    def __init__(
        self,
        folder: Path | None = None,
        port: int | None = None,
        *,
        arguments: Sequence[object] = (),
        password: str | None = None,
        tls: bool = False,
    ) -> None:
        super().__init__(folder, port)
        self.arguments, self.password, self.tls = arguments, password, tls
        address = f"{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.url = f"rediss://{address}?ssl_ca_certs={certificate()}" if tls else f"redis://{address}"

    def _prepare(self) -> tuple[list, dict]:
        given = ["--bind", "127.0.0.1", "--port", 0 if self.tls else self.port, "--dir", self.folder]
        given += ["--save", "", "--appendonly", "yes", "--appendfsync", "always"]
        given += ["--maxmemory-policy", "noeviction", "--cluster-port", free_port()]
        if self.password:
            given += ["--requirepass", self.password]
        if self.tls:
            given += ["--tls-port", self.port, "--tls-auth-clients", "no", "--tls-cert-file", certificate()]
            given += ["--tls-key-file", certificate().with_suffix(".key")]
        return [install() / "bin/redis-server", *map(str, [*given, *self.arguments])], {}

    def _answers(self) -> bool:
        try:
            connection = socket.create_connection(("127.0.0.1", self.port), timeout=5)
            if self.tls:
                trust = ssl.create_default_context(cafile=certificate())
                connection = trust.wrap_socket(connection, server_hostname="127.0.0.1")
            with connection:
                connection.sendall(b"PING\r\n")
                return connection.recv(16).startswith((b"+PONG", b"-NOAUTH"))
        except OSError:
            return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["up", "down"])
    action = parser.parse_args().action
    redis = Redis(ROOT / "redis", 6379)
    opensearch = OpenSearch(ROOT / "opensearch", 9200, quick=False, heap="2g")
    if action == "down":
        for server in (redis, opensearch):
            server.stop()
        print(f"Stopped. The data stays in {ROOT}")
        return
    try:
        try:
            install_plugin()
        except PluginError as error:
            print(f"WARNING: no semantic search, as the k-NN plugin is missing: {error}", file=sys.stderr)
            opensearch.knn = False
        for server in (redis, opensearch):
            print(f"{server.name} is at {server.start().url}")
    except ServerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
