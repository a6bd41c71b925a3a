"""Real servers for the tests. Each starts when first asked for, unless a variable names one."""

import os
import uuid

import pytest
from opensearchpy import OpenSearch as Client

from scripts.programs import PluginError, certificate, install_plugin
from scripts.servers import Elasticsearch, OpenSearch, Redis, SecuredOpenSearch


def _named_or_started(variable, make):
    if url := os.environ.get(variable):
        yield url.rstrip("/")
    else:
        with make() as server:
            yield server.url


def _with_plugin():
    try:
        install_plugin()
    except PluginError as error:
        pytest.skip(f"NOT TESTED, AS THE K-NN PLUGIN IS MISSING: {error}")
    return OpenSearch()


def _unused_index(url, ca_file=None):
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield f"{url}/{name}"
    with Client(url, timeout=120, ca_certs=ca_file) as client:
        client.indices.delete(index=f"{name}*")


@pytest.fixture(scope="session")
def opensearch_url():
    yield from _named_or_started("GISTRANK_TEST_OPENSEARCH", _with_plugin)


@pytest.fixture(scope="session")
def plain_opensearch_url():
    """A server with no k-NN plugin."""
    yield from _named_or_started("GISTRANK_TEST_PLAIN_OPENSEARCH", lambda: OpenSearch(knn=False, heap="512m"))


@pytest.fixture(scope="session")
def secured_opensearch_url():
    """OpenSearch 2 with TLS and the security plugin. The URL holds its administrator's password."""
    yield from _named_or_started("GISTRANK_TEST_SECURED_OPENSEARCH", lambda: SecuredOpenSearch(heap="512m"))


@pytest.fixture(scope="session")
def ca_file():
    """What the secured server's certificate is trusted by."""
    return os.environ.get("GISTRANK_TEST_CA_FILE") or str(certificate())


@pytest.fixture(scope="session")
def elasticsearch_url():
    yield from _named_or_started("GISTRANK_TEST_ELASTICSEARCH", lambda: Elasticsearch(heap="512m"))


@pytest.fixture(scope="session")
def redis_url():
    yield from _named_or_started("GISTRANK_TEST_REDIS", Redis)


@pytest.fixture
def opensearch_index(opensearch_url):
    """The URL of an index that does not exist yet. All that starts with its name is removed afterwards."""
    yield from _unused_index(opensearch_url)


@pytest.fixture
def plain_opensearch_index(plain_opensearch_url):
    yield from _unused_index(plain_opensearch_url)


@pytest.fixture
def secured_opensearch_index(secured_opensearch_url, ca_file):
    yield from _unused_index(secured_opensearch_url, ca_file)


@pytest.fixture
def elasticsearch_index(elasticsearch_url):
    yield from _unused_index(elasticsearch_url)


@pytest.fixture
def own_opensearch():
    """A running server that the test may `kill`, `stop`, `start` and `restart`."""
    with _with_plugin() as server:
        yield server


@pytest.fixture
def own_redis():
    with Redis() as server:
        yield server
