"""The real `gistrank serve`, in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx


class Served:
    """`variables` are settings: `write_key="k"` sets GISTRANK_WRITE_KEY."""

    def __init__(self, store, *options, **variables):
        self.store, self._folder = str(store), tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        env = os.environ | {f"GISTRANK_{name.upper()}": str(value) for name, value in variables.items()}
        command = [sys.executable, "-m", "gistrank", "serve", "--store", self.store, "--port", "0", *options]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, stderr=log, env=env)
        while not (found := re.search(r"Serving .* at http://\S+:(\d+)\n", self.log)):
            assert self.process.poll() is None, self.log
            time.sleep(0.05)
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
        log = self.log
        self._folder.cleanup()
        assert "Traceback" not in log, log

    @property
    def log(self):
        return self._log.read_text()

    def memory(self, measure="VmRSS"):
        """Megabytes: resident now, or with `VmHWM` at the most."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{measure}:\s+(\d+)", status)[1]) / 1024


def refused(response, status, *words):
    """Assert the one shape of an error, and that its reason holds these words."""
    assert response.status_code == status, response.text
    answer = response.json()
    assert answer.keys() == {"error", "status"} and answer["status"] == status
    assert answer["error"].keys() == {"type", "reason"}
    for word in words:
        assert word in answer["error"]["reason"]
