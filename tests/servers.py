"""Real servers for the tests. Each starts when first asked for, unless a variable names one."""

import os
import uuid

import pytest
from opensearchpy import OpenSearch as Client

from scripts.servers import OpenSearch, PluginError, Redis, install_plugin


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


def _unused_index(url):
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield f"{url}/{name}"
    with Client(url, timeout=120) as client:
        client.indices.delete(index=f"{name}*")


@pytest.fixture(scope="session")
def opensearch_url():
    yield from _named_or_started("GISTRANK_TEST_OPENSEARCH", _with_plugin)


@pytest.fixture(scope="session")
def plain_opensearch_url():
    """A server with no k-NN plugin."""
    yield from _named_or_started("GISTRANK_TEST_PLAIN_OPENSEARCH", lambda: OpenSearch(knn=False, heap="512m"))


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
def own_opensearch():
    """A running server that the test may `kill`, `stop`, `start` and `restart`."""
    with _with_plugin() as server:
        yield server


@pytest.fixture
def own_redis():
    with Redis() as server:
        yield server
