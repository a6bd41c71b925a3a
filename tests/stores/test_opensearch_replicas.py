"""Two nodes under segment replication, where a refresh does not reach the replica."""

import httpx
import pytest

from gistrank import Index
from scripts.servers import cluster


@pytest.fixture
def lagging():
    segments = {"cluster.indices.replication.strategy": "SEGMENT"}
    with cluster(2, [segments, segments], knn=False, heap="512m") as (first, _):
        yield first.url


def test_no_write_is_lost_to_a_replica_that_lags(lagging, monkeypatch):
    # Copying segments at a crawl makes the lag last, where it would otherwise be a matter of luck.
    slow = {"transient": {"indices.replication.max_bytes_per_sec": "1kb"}}
    with Index(f"{lagging}/portal", replicas=1) as index, Index(f"{lagging}/portal") as other:
        index.create()
        httpx.get(
            f"{lagging}/_cluster/health?wait_for_status=green&timeout=60s", timeout=70
        ).raise_for_status()
        httpx.put(f"{lagging}/_cluster/settings", json=slow, timeout=60).raise_for_status()
        promote, written = index.store.promote, []

        def write():
            written.append(f"d{len(written)}")
            other.ingest([{"id": written[-1], "text": "Owls hunt."}])

        monkeypatch.setattr(index.store, "promote", lambda new: (write(), promote(new)))
        for _ in range(3):
            write()
            assert [document["id"] for document in other.export()] == written
            index.reindex()
            assert [document["id"] for document in index.export()] == written
