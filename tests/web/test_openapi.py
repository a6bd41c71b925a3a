"""Requests generated from the OpenAPI document, both valid and not."""

import shutil
import subprocess
import sys

from tests.web.serving import Served

# A request that fits the schema may still be refused: a date that is none, the split of an unmerged tag.
CHECKS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]


def test_schemathesis_finds_no_server_error_and_no_mismatch(portal_file, tmp_path):
    with Served(shutil.copy(portal_file, tmp_path)) as served:
        options = [*CHECKS, "--max-examples", "10", "--seed", "1"]
        options += ["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
