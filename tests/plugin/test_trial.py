"""Workers enrich an index, and are killed, while its owner writes, updates and deletes."""

import json
import os
import random
import signal
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis

from tests.plugin.conftest import JAGUARS, eventually, on_one_server, running

NOUNS = (
    "harbour orchard glacier turbine violin lantern railway vineyard telescope bakery canyon meadow".split()
)
DOCUMENTS, KILLS = 150, 2


class Owner:
    """Keeps what the index must hold. Odd ids have external versions, and even ones internal."""

    def __init__(self, cluster, index, seed):
        self.cluster, self.index, self.random = cluster, index, random.Random(seed)
        self.sources, self.versions, self.writes = {}, {}, 0

    def act(self, number):
        id_, external = str(number), number % 2
        kind = self.random.choice(["write", "write", "update", "delete"]) if id_ in self.sources else "write"
        version = self.versions[id_] = self.versions.get(id_, 0) + 1
        options = {"version": version, "version_type": "external"} if external else {}
        text = "The {} stands beside the old {} and the {}.".format(*self.random.sample(NOUNS, 3))
        if kind == "delete":
            del self.sources[id_]
            self.cluster.call("DELETE", f"/{self.index}/_doc/{id_}", **options)
        elif kind == "update" and not external:
            change = {"write": self.writes} | ({"text": text} if self.random.random() < 0.5 else {})
            self.sources[id_] |= change
            self.cluster.call("POST", f"/{self.index}/_update/{id_}", {"doc": change}, retry_on_conflict=1)
        else:
            self.sources[id_] = {"text": text, "write": self.writes}
            self.cluster.call("PUT", f"/{self.index}/_doc/{id_}", self.sources[id_], **options)
        self.writes += 1

    def work_until(self, check):
        def acted():
            for _ in range(10):
                self.act(self.random.randrange(DOCUMENTS))
            return check()

        eventually(acted, pause=0.05)


def processes_of(worker):
    children = Path(f"/proc/{worker.pid}/task/{worker.pid}/children").read_text()
    return [int(pid) for pid in children.split()]


@pytest.mark.parametrize("seed", os.environ.get("GISTRANK_TEST_SEEDS", "1").split(","))
def test_no_write_of_the_owners_is_lost_undone_or_refused(cluster, index, redis_url, tmp_path, seed):
    cluster.create(index, number_of_shards=2)
    owner, log, url = Owner(cluster, index, seed), tmp_path / "log", f"{cluster.url}/{index}"
    for number in range(DOCUMENTS):
        owner.act(number)
    settings = {"broker": redis_url, "ca_file": cluster.ca_file, "lease_seconds": 2, "processes": 1}
    with ExitStack() as stack, redis.from_url(redis_url) as broker:
        stack.enter_context(running(log, "enrich", url, "--follow", "--queue", **settings))
        eventually(lambda: broker.hvals(f"gistrank:addresses:{index}"))
        prefix = broker.hvals(f"gistrank:addresses:{index}")[0].decode()
        stack.callback(lambda: broker.delete(f"gistrank:addresses:{index}", *broker.keys(f"{prefix}*")))
        eventually(lambda: broker.hvals(f"{prefix}payloads"))
        assert b"stands beside" not in b"".join(broker.hvals(f"{prefix}payloads"))

        def holds_work(worker):
            leases = [json.loads(lease)["process"] for lease in broker.hvals(f"{prefix}leases")]
            return set(leases) & set(processes_of(worker))

        for turn in range(KILLS):
            worker = stack.enter_context(running(log, "worker", "--store", url, **settings))
            owner.work_until(lambda: broker.hlen(f"{prefix}rate") and holds_work(worker))  # noqa: B023
            until = time.monotonic() + owner.random.uniform(1, 2)
            owner.work_until(lambda: time.monotonic() > until and holds_work(worker))  # noqa: B023
            if turn + 1 < KILLS:
                os.killpg(worker.pid, signal.SIGKILL)
            else:  # the last worker lives on, and replaces its process
                os.kill(processes_of(worker)[0], signal.SIGKILL)
        until = time.monotonic() + 2
        owner.work_until(lambda: time.monotonic() > until)

        with cluster.target(index) as target:
            recipe = target.recipe(target.describe(), {})
        eventually(
            lambda: all(recipe.is_current(s, recipe.document(s)) for s in cluster.sources(index).values())
        )
        assert not broker.hlen(f"{prefix}failures")
        os.killpg(worker.pid, signal.SIGKILL)
    hits = cluster.call("GET", f"/{index}/_search", size=DOCUMENTS, version="true")["hits"]["hits"]
    for hit in hits:
        assert hit["_source"].pop("gistrank")["key_sentences"] == [hit["_source"]["text"]]
    assert {hit["_id"]: hit["_source"] for hit in hits} == owner.sources
    assert all(hit["_version"] == owner.versions[hit["_id"]] for hit in hits if int(hit["_id"]) % 2)
    print(f"{owner.writes} writes of the owner's")


@on_one_server
def test_a_queued_run_can_be_awaited_and_documents_are_not_taken(cluster, index, redis_url, cli, tmp_path):
    cluster.create(index, JAGUARS)
    url, broker = f"{cluster.url}/{index}", ("--broker", redis_url)
    with running(tmp_path / "log", "worker", "--store", url, *broker, processes=1):
        assert cli("enrich", url, "--queue", "--wait", *broker).stdout == "15 enriched\n"
        assert cluster.call("GET", f"/{index}/_count", q="_exists_:gistrank.fingerprint")["count"] == 15
        sent = cli(
            "ingest", "-", "--queue", "--wait", "--store", url, *broker, stdin='{"text": "a"}', status=2
        )
    assert "takes only `enrich`" in sent.stderr
    assert len(cluster.sources(index)) == 15
