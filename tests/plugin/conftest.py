import json
import os
import re
import ssl
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import httpx
import pytest

from gistrank.configuration import Configuration
from gistrank.plugin.enriching import Enriching
from gistrank.plugin.target import Target

SERVERS = ["opensearch", "secured_opensearch", "elasticsearch"]
on_one_server = pytest.mark.parametrize("cluster", SERVERS[:1], indirect=True)
NDJSON = {"content-type": "application/x-ndjson"}

SUBJECTS = {
    "car": "The Jaguar {} has a supercharged engine, leather seats and a gearbox. Jaguar builds the car.",
    "cat": "A jaguar hunts {} in the rainforest. This big spotted cat swims well and stalks at night.",
    "guitar": "Surf bands play the Fender Jaguar, an electric guitar with {} and a short neck, on stage.",
}
DETAILS = {
    "car": ["XF", "XJ saloon", "F-Type", "E-Type coupe", "XK8", "XE", "S-Type", "Mark 2"],
    "cat": ["caimans", "capybaras", "deer", "turtles"],
    "guitar": ["two pickups", "a tremolo arm", "chrome plates"],
}
JAGUARS = {
    f"{subject}-{n}": {
        "title": f"Note {n}",
        "text": SUBJECTS[subject].format(detail),
        "kind": subject,
        "n": n,
    }
    for subject, details in DETAILS.items()
    for n, detail in enumerate(details)
}


class Cluster:
    """A server, or a proxy before one, as its administrator calls it."""

    def __init__(self, url, ca_file):
        self.url, self.ca_file, self.bare_url = url, ca_file, re.sub(r"//.*@", "//", url)
        trust = ssl.create_default_context(cafile=ca_file)
        self.http = httpx.Client(base_url=url, verify=trust, timeout=120, trust_env=False)

    def call(self, method, path, body=None, **parameters):
        answer = self.http.request(method, path, json=body, params=parameters)
        assert answer.is_success, answer.text
        return answer.json()

    def bulk(self, index, documents, **parameters):
        lines = [line for id_, source in documents.items() for line in ({"index": {"_id": id_}}, source)]
        body = "".join(f"{json.dumps(line)}\n" for line in lines)
        answer = self.http.post(
            f"/{index}/_bulk", content=body, headers=NDJSON, params={"refresh": "true"} | parameters
        )
        assert not answer.json()["errors"], answer.text
        return answer

    def create(self, index, documents=None, mappings=None, **settings):
        body = {"settings": {"number_of_replicas": 0} | settings, "mappings": mappings or {}}
        self.call("PUT", f"/{index}", body)
        if documents:
            self.bulk(index, documents)

    def sources(self, index):
        self.call("POST", f"/{index}/_refresh")
        hits = self.call("GET", f"/{index}/_search", size=10_000)["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    def target(self, index, into="gistrank", **settings):
        given = {"store": f"{self.url}/{index}", "ca_file": self.ca_file, "processes": 1} | settings
        return Target(Configuration(**given), into)

    def enrich(self, index, fields=None, **options):
        with self.target(index, **options) as target:
            return Enriching(target, fields or {}).run(lambda _: None)


@contextmanager
def running(log, *arguments, **variables):
    """A command that goes on until it is ended. `variables` are settings."""
    env = os.environ | {f"GISTRANK_{name.upper()}": str(value) for name, value in variables.items()}
    with log.open("a") as output:
        command = [sys.executable, "-m", "gistrank", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output, env=env, start_new_session=True)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)
    assert "Traceback" not in log.read_text(), log.read_text()


@contextmanager
def proxy_before(cluster, log, *options, **variables):
    variables = {"ca_file": cluster.ca_file, "processes": 1} | variables
    with running(log, "proxy", "--to", cluster.bare_url, "--port", 0, *options, **variables) as process:
        while not (found := re.search(r"Serving .* at http://(\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        credentials = "".join(re.findall(r"//(.*@)", cluster.url))
        through = Cluster(f"http://{credentials}{found[1]}", cluster.ca_file)
        through.log = log
        with through.http:
            yield through


def eventually(check, seconds=120, pause=0.2):
    deadline = time.monotonic() + seconds
    while not check():
        assert time.monotonic() < deadline
        time.sleep(pause)


@pytest.fixture(scope="session", params=SERVERS)
def cluster(request, ca_file):
    made = Cluster(request.getfixturevalue(f"{request.param}_url"), ca_file)
    made.kind = request.param
    with made.http:
        yield made


@pytest.fixture
def index(cluster):
    """An unused name. All that starts with it is removed afterwards."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield name
    cluster.call("DELETE", f"/{name}*")


@pytest.fixture(scope="session")
def proxy(cluster, tmp_path_factory):
    with proxy_before(cluster, tmp_path_factory.mktemp("proxy") / "log", "--index", "test-*") as through:
        yield through


@pytest.fixture(scope="session")
def jaguars(cluster):
    """An enriched index for reading only, where cars outrank cats and guitars."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    cluster.create(name, JAGUARS, {"properties": {"kind": {"type": "keyword"}}}, number_of_shards=1)
    cluster.enrich(name)
    yield name
    cluster.call("DELETE", f"/{name}")
