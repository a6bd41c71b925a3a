"""OpenSearch and Redis for development, tests and benchmarks, with no Docker.

`python -m scripts.servers up` starts them on their usual loopback ports; `down` stops them and keeps their
data. The programs come from conda-forge, and are installed once.
"""

import argparse
import asyncio
import contextlib
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Self

OPENSEARCH_VERSION = "3.5.0"
PACKAGES = [f"opensearch =={OPENSEARCH_VERSION}", "redis-server >=7"]
KNN_PLUGIN = f"org.opensearch.plugin:opensearch-knn:{OPENSEARCH_VERSION}.0"
SYSTEM_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]
START_SECONDS = 240
STOP_SECONDS = 60

# OpenSearch refuses to run as root, so root runs it as nobody, who may be unable to enter the checkout.
AS_ROOT = os.geteuid() == 0
NOBODY = 65534
ROOT = Path("/var/cache/gistrank-servers") if AS_ROOT else Path(__file__).resolve().parents[1] / ".servers"
PREFIX = ROOT / f"programs-{OPENSEARCH_VERSION}"
PLUGIN = ROOT / f"knn-{OPENSEARCH_VERSION}"


class ServerError(Exception):
    """A server cannot be installed or started."""


class PluginError(ServerError):
    """The k-NN plugin cannot be had."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def _installing() -> Iterator[None]:
    """One installer at a time, whose files all users can read."""
    umask = os.umask(0o022)
    try:
        ROOT.mkdir(parents=True, exist_ok=True)
        with (ROOT / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    finally:
        os.umask(umask)


def install() -> None:
    async def fetch() -> None:
        import rattler

        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine)
        await rattler.install(records, PREFIX, cache_dir=ROOT / "downloads", show_progress=False)

    with _installing():
        if (PREFIX / "complete").exists():
            return
        print(f"Installing OpenSearch and Redis into {ROOT} (once, about 800 MB)", file=sys.stderr)
        try:
            asyncio.run(fetch())
        except Exception as error:
            raise ServerError(f"cannot install OpenSearch and Redis from conda-forge: {error}") from error
        shutil.rmtree(ROOT / "downloads")
        (PREFIX / "complete").touch()


def install_plugin() -> None:
    install()
    with _installing(), tempfile.TemporaryDirectory(dir=ROOT) as scratch:
        if PLUGIN.exists():
            return
        home = Path(scratch)
        _lay_out_home(home)
        # The packaged JDK trusts only its own certificates, which fails behind a proxy.
        trust = [f"-Djavax.net.ssl.trustStore={path}" for path in SYSTEM_TRUST_STORES if path.exists()]
        done = subprocess.run(
            [home / "bin/opensearch-plugin", "install", "--batch", KNN_PLUGIN],
            env=_java_environment(home, trust[:1]),
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise PluginError(f"cannot install {KNN_PLUGIN}: {done.stderr.strip():.400}")
        (home / "plugins/opensearch-knn").rename(PLUGIN)


def _lay_out_home(home: Path) -> None:
    """A private OpenSearch home made of links, so that many servers share one install."""
    package = PREFIX / "libexec/opensearch"
    for name in ("config", "data", "logs", "tmp", "plugins"):
        (home / name).mkdir(parents=True, exist_ok=True)
    for name in ("bin", "lib", "modules", "agent"):
        (home / name).unlink(missing_ok=True)
        (home / name).symlink_to(package / name)
    for name in ("jvm.options", "log4j2.properties"):
        shutil.copyfile(package / "config" / name, home / "config" / name)
    (home / "config/opensearch.yml").touch()


def _java_environment(home: Path, options: list[str]) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "LC_ALL": "C.UTF-8",
        "OPENSEARCH_HOME": str(home),
        "OPENSEARCH_JAVA_HOME": str(PREFIX / "lib/jvm"),
        "OPENSEARCH_TMPDIR": "tmp",  # within the home: the launcher would split a full path at any space
        "OPENSEARCH_JAVA_OPTS": " ".join(options),
    }


class Server:
    """One server process. With no `folder`, it gets a scratch one that leaving the `with` block removes."""

    name: str
    url: str

    def __init__(self, folder: Path | None = None, port: int | None = None) -> None:
        self.scratch = folder is None
        self.folder = folder or ROOT / "scratch" / f"{self.name.lower()}-{os.urandom(6).hex()}"
        self.port = port or free_port()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        if self.scratch:
            self.kill()
            shutil.rmtree(self.folder, ignore_errors=True)
        else:
            self.stop()

    @property
    def pid(self) -> int | None:
        """The process that was started for this folder, if it still runs. An id can be used again by an
        unrelated process, so its time of birth must agree too."""
        if self._process:
            self._process.poll()
        try:
            pid, born = (self.folder / "pid").read_text().split(" ", 1)
        except (FileNotFoundError, ValueError):
            return None
        return int(pid) if _birth(int(pid)) == born else None

    def start(self) -> Self:
        """Return once it answers. A server that runs already is left as it is."""
        if self.pid is None:
            self._spawn()
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self.pid is None or time.monotonic() > deadline:
                self.kill()
                log = (self.folder / "output.log").read_text(errors="replace")
                raise ServerError(f"{self.name} did not start. Its log ends:\n{log[-2000:]}")
            time.sleep(0.1)
        return self

    def stop(self) -> None:
        self._end(signal.SIGTERM)
        self.kill()

    def kill(self) -> None:
        """As `kill -9`. The data stays, and `start` brings the server back on the same port."""
        self._end(signal.SIGKILL)

    def restart(self) -> None:
        self.stop()
        self.start()

    def _spawn(self) -> None:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind(("127.0.0.1", self.port))
            except OSError:
                raise ServerError(f"{self.name} needs port {self.port}, which is in use") from None
        install()
        with _installing():
            self.folder.mkdir(parents=True, exist_ok=True)
        command, options = self._prepare()
        with (self.folder / "output.log").open("wb") as log:
            self._process = subprocess.Popen(
                command,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )
        (self.folder / "pid").write_text(f"{self._process.pid} {_birth(self._process.pid)}")

    def _end(self, how: signal.Signals) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, how)
        deadline = time.monotonic() + STOP_SECONDS
        while self.pid and time.monotonic() < deadline:
            time.sleep(0.05)
        if self._process and not self.pid:
            self._process.wait()  # its other threads hold the port a moment longer

    def _prepare(self) -> tuple[list, dict]:
        """The command, and further arguments for `Popen`."""
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError


def _birth(pid: int) -> str | None:
    """When a running process began, or None."""
    if Path("/proc/self").exists():
        try:
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return None
        return None if fields[0] == "Z" else fields[19]
    listed = subprocess.run(["ps", "-o", "lstart=", "-p", str(pid)], capture_output=True, text=True)
    return listed.stdout.strip() or None


class OpenSearch(Server):
    """`quick` leaves out the optimising compiler: a faster start for tests, but no server to time."""

    name = "OpenSearch"

    def __init__(
        self,
        folder: Path | None = None,
        port: int | None = None,
        *,
        knn: bool = True,
        quick: bool = True,
        heap: str = "1g",
        settings: dict[str, str] | None = None,
    ) -> None:
        super().__init__(folder, port)
        self.url = f"http://127.0.0.1:{self.port}"
        self.knn, self.quick, self.heap, self.settings = knn, quick, heap, settings or {}

    def _prepare(self) -> tuple[list, dict]:
        home = self.folder / "home"
        _lay_out_home(home)
        plugin = home / "plugins/opensearch-knn"
        plugin.unlink(missing_ok=True)
        if self.knn:
            install_plugin()
            plugin.symlink_to(PLUGIN)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": 0,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        } | self.settings
        (home / "config/opensearch.yml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
        java = [f"-Xms{self.heap}", f"-Xmx{self.heap}", "-XX:-AlwaysPreTouch", "-XX:-UsePerfData"]
        if self.quick:
            java.append("-XX:TieredStopAtLevel=1")
        options: dict = {"env": _java_environment(home, java)}
        if AS_ROOT:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", home], check=True)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        return [home / "bin/opensearch"], options

    def _answers(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s", timeout=5):
                return True
        except OSError:
            return False


class Redis(Server):
    """Durable: every write is on disk before it is acknowledged, and nothing is evicted."""

    name = "Redis"

    def __init__(self, folder: Path | None = None, port: int | None = None) -> None:
        super().__init__(folder, port)
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def _prepare(self) -> tuple[list, dict]:
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"]
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        return [PREFIX / "bin/redis-server", *address, "--dir", self.folder, "--save", "", *durable], {}

    def _answers(self) -> bool:
        try:
            with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
                connection.sendall(b"PING\r\n")
                return connection.recv(16).startswith(b"+PONG")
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
