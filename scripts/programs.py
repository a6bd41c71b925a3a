"""The servers' programs, installed once: conda-forge's packages, and Maven's for the rest."""

import asyncio
import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

OPENSEARCH_VERSION = "3.5.0"
OLD_OPENSEARCH_VERSION = "2.19.1"
ELASTICSEARCH_VERSION = "8.19.21"
PACKAGES = {
    OPENSEARCH_VERSION: ["redis-server >=7", "openssl"],
    OLD_OPENSEARCH_VERSION: ["openjdk 21.*", "maven"],  # this Java runs Elasticsearch too
}
MAVEN_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.7.0:copy"
SYSTEM_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]

# The servers refuse to run as root, so root runs them as nobody, who may be unable to enter the checkout.
AS_ROOT = os.geteuid() == 0
ROOT = Path("/var/cache/gistrank-servers") if AS_ROOT else Path(__file__).resolve().parents[1] / ".servers"


class ServerError(Exception):
    """A server cannot be installed or started."""


class PluginError(ServerError):
    """The k-NN plugin cannot be had."""


@contextlib.contextmanager
def installing() -> Iterator[None]:
    """One installer at a time, whose files all users can read."""
    umask = os.umask(0o022)
    try:
        ROOT.mkdir(parents=True, exist_ok=True)
        with (ROOT / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    finally:
        os.umask(umask)


def install(version: str = OPENSEARCH_VERSION) -> Path:
    """The folder of this OpenSearch, its Java and its `PACKAGES`."""
    prefix = ROOT / f"programs-{version}"

    async def fetch() -> None:
        import rattler

        wanted = [f"opensearch =={version}", *PACKAGES[version]]
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
        await rattler.install(records, prefix, cache_dir=ROOT / "downloads", show_progress=False)

    with installing():
        if not (prefix / "complete").exists():
            print(f"Installing OpenSearch {version} into {ROOT} (once, about 800 MB)", file=sys.stderr)
            try:
                asyncio.run(fetch())
            except Exception as error:
                raise ServerError(f"cannot install OpenSearch {version} from conda-forge: {error}") from error
            shutil.rmtree(ROOT / "downloads")
            (prefix / "complete").touch()
    return prefix


def install_plugin() -> Path:
    """The folder of the k-NN plugin, fetched by OpenSearch's own tool."""
    prefix, artifact = install(), f"org.opensearch.plugin:opensearch-knn:{OPENSEARCH_VERSION}.0"

    def fetch(home: Path) -> Path:
        lay_out_home(home, prefix / "libexec/opensearch")
        (home / "config/opensearch.yml").touch()
        environment = java_environment("OPENSEARCH", home, prefix, _trust())
        _run([home / "bin/opensearch-plugin", "install", "--batch", artifact], environment, PluginError)
        return home / "plugins/opensearch-knn"

    return _once(f"knn-{OPENSEARCH_VERSION}", fetch)


def install_old_plugin(name: str) -> Path:
    return _unzipped("org.opensearch.plugin", f"opensearch-{name}", f"{OLD_OPENSEARCH_VERSION}.0")


def install_elasticsearch() -> Path:
    """Its makers' build for testing plugins, which has no scripts and no by-query calls."""
    group = "org.elasticsearch.distribution.integ-test-zip"
    return _unzipped(group, "elasticsearch", ELASTICSEARCH_VERSION) / f"elasticsearch-{ELASTICSEARCH_VERSION}"


def _unzipped(group: str, name: str, version: str) -> Path:
    prefix = install(OLD_OPENSEARCH_VERSION)

    def fetch(scratch: Path) -> Path:
        maven = [prefix / "bin/mvn", "-q", "-B", f"-Dmaven.repo.local={ROOT / 'maven'}", MAVEN_COPY]
        what = [f"-Dartifact={group}:{name}:{version}:zip", f"-DoutputDirectory={scratch}"]
        java = {"JAVA_HOME": str(prefix / "lib/jvm"), "MAVEN_OPTS": " ".join(_trust())}
        _run([*maven, *what], dict(os.environ) | java)
        shutil.unpack_archive(scratch / f"{name}-{version}.zip", scratch / "unzipped")
        for program in scratch.glob("unzipped/*/bin/*"):
            program.chmod(0o755)
        return scratch / "unzipped"

    return _once(f"{name}-{version}", fetch)


def certificate() -> Path:
    """A self-signed certificate for 127.0.0.1. Its key is beside it, with the suffix `.key`."""
    openssl = install() / "bin/openssl"

    def make(scratch: Path) -> Path:
        (made := scratch / "made").mkdir()
        request = (
            "req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
            "-addext keyUsage=digitalSignature,keyEncipherment,keyCertSign"
        )
        _run([openssl, *request.split(), "-out", made / "test.pem", "-keyout", made / "test.key"], None)
        return made

    return _once("certificate", make) / "test.pem"


def lay_out_home(home: Path, package: Path) -> None:
    """A private home made of links, so that many servers share one install."""
    for name in ("config", "data", "logs", "tmp", "plugins"):
        (home / name).mkdir(parents=True, exist_ok=True)
    for name in ("bin", "lib", "modules", "agent"):
        (home / name).unlink(missing_ok=True)
        if (package / name).exists():
            (home / name).symlink_to(package / name)
    for name in ("jvm.options", "log4j2.properties"):
        shutil.copyfile(package / "config" / name, home / "config" / name)


def java_environment(product: str, home: Path, prefix: Path, options: list[str]) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "LC_ALL": "C.UTF-8",
        f"{product}_HOME": str(home),
        f"{product}_PATH_CONF": str(home / "config"),
        f"{product}_JAVA_HOME": str(prefix / "lib/jvm"),
        "ES_TMPDIR": str(home / "tmp"),
        "OPENSEARCH_TMPDIR": "tmp",  # within the home: the launcher would split a full path at any space
        f"{product}_JAVA_OPTS": " ".join(options),
    }


def _once(name: str, make: Callable[[Path], Path]) -> Path:
    """The folder that `make` builds within a scratch one, kept under this name."""
    with installing(), tempfile.TemporaryDirectory(dir=ROOT) as scratch:
        if not (ROOT / name).exists():
            made = make(Path(scratch))
            subprocess.run(["chmod", "-R", "a+rX", made], check=True)
            made.rename(ROOT / name)
    return ROOT / name


def _trust() -> list[str]:
    """The packaged Java trusts only its own certificates, which fails behind a proxy."""
    return [f"-Djavax.net.ssl.trustStore={path}" for path in SYSTEM_TRUST_STORES if path.exists()][:1]


def _run(command: list, environment: dict | None, failure: type[ServerError] = ServerError) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise failure(f"{' '.join(map(str, command))} failed: {(done.stderr or done.stdout).strip():.400}")
