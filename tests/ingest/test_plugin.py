import json
import shutil
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
DOCUMENTS = [
    {
        "id": "both",
        "text": "The disk filled up overnight, and the backup failed. We saw this in 12 OPS-41 runs.",
    },
    {"id": "one", "text": "Disk, disk, disk and disk again."},
]


def test_the_example_plugin_installs_and_runs(cli, tmp_path):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    install = ["install", "--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, source], check=True, capture_output=True)
    env = {
        "PYTHONPATH": str(tmp_path / "site"),
        "GISTRANK_PROCESSORS": "vectors,keyphrases,tickets",
        "GISTRANK_KEYPHRASE_COUNT": "0",
    }

    cli("ingest", "-", stdin="\n".join(map(json.dumps, DOCUMENTS)), env=env)
    assert [tag["text"] for tag in cli("get", "both").records[0]["keyphrases"]] == ["OPS-41"]

    search = (
        "search",
        "disk backup",
        "--mode",
        "lexical",
        "--scorer",
        "coverage",
        "--diversity",
        0,
        "--json",
    )
    both, one = cli(*search, env=env).records
    assert (both["id"], one["id"]) == ("both", "one")
    assert both["score"] == 2 * one["score"]
