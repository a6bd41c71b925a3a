import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.servers"]

# A developer's own settings must not reach the tests, least of all the address of a real index.
for name in [name for name in os.environ if name.startswith("GISTRANK_") and "_TEST_" not in name]:
    del os.environ[name]


@pytest.fixture(params=["sqlite", "opensearch"])
def location(request, tmp_path):
    """The address of an index that does not exist yet, on each store."""
    if request.param == "sqlite":
        return str(tmp_path / "portal.db")
    return request.getfixturevalue("opensearch_index")


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder. `.records` holds the JSON Lines that it printed."""

    def run(*arguments, stdin="", status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "gistrank", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "160"} | (env or {}),
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        if "--json" in arguments or arguments[0] in ("export", "get"):
            done.records = [json.loads(line) for line in done.stdout.split("\n") if line]
        return done

    return run
