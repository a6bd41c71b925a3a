"""The official JavaScript clients and elasticdump through the proxy. It needs Node.js, and installs them."""

import argparse
import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from opensearchpy import OpenSearch as Client

from benchmarks.plugged import enrich, proxy_before
from scripts.servers import Elasticsearch, OpenSearch

PACKAGES = {"opensearch": "@opensearch-project/opensearch", "elasticsearch": "@elastic/elasticsearch"}
WANTED = [f"{PACKAGES['opensearch']}@3", f"{PACKAGES['elasticsearch']}@8", "elasticdump@6"]
STEM = "plugin-clients"


def check(folder: Path, package: str, url: str) -> None:
    client, names = Client(url), [f"{STEM}-sent", f"{STEM}-restored"]

    def run(*command: object) -> None:
        subprocess.run(command, cwd=folder, check=True)

    try:
        for name in names:
            client.indices.create(index=name)
            enrich(url, name)
        with proxy_before(url, f"{STEM}*") as proxy:
            run("node", "plugin_clients.mjs", package, proxy, names[0])
            print(f"  {package} {version(folder, package)}: passed")
            if not client.ping():  # elasticdump would fail with no proxy too
                print("  elasticdump: not run, as this build of the server does not answer `GET /`")
                return
            dump, program = folder / "dump.jsonl", [folder / "node_modules/.bin/elasticdump", "--quiet"]
            dump.unlink(missing_ok=True)
            bare = json.dumps({"query": {"match_all": {}}, "_source": ["text"]})
            run(
                *program,
                f"--input={proxy}/{names[0]}",
                f"--output={dump}",
                f"--searchBody={bare}",
                "--limit=9",
            )
            run(*program, f"--input={dump}", f"--output={proxy}/{names[1]}")
        client.indices.refresh(index=names[1])
        assert "gistrank" not in dump.read_text()
        assert client.count(index=names[1], q="_exists_:gistrank.keyphrases")["count"] == 41
        print(f"  elasticdump {version(folder, 'elasticdump')}: passed")
    finally:
        client.indices.delete(index=",".join(names), ignore_unavailable=True)


def version(folder: Path, package: str) -> str:
    return json.loads((folder / "node_modules" / package / "package.json").read_text())["version"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PACKAGES:
        parser.add_argument(f"--{name}", metavar="URL", help="a running server, in place of a new one")
    given = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, *WANTED], check=True
        )
        shutil.copy(Path(__file__).with_suffix(".mjs"), scratch)
        for name, server in {"opensearch": OpenSearch, "elasticsearch": Elasticsearch}.items():
            print(server.name, flush=True)
            with contextlib.ExitStack() as stack:
                check(Path(scratch), PACKAGES[name], given[name] or stack.enter_context(server()).url)


if __name__ == "__main__":
    main()
