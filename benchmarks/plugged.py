"""What the plugin's benchmarks share."""

import contextlib
import re
import subprocess
import sys
from collections.abc import Iterator

from gistrank.configuration import Configuration
from gistrank.plugin.enriching import Enriching
from gistrank.plugin.target import Target


@contextlib.contextmanager
def proxy_before(url: str, indexes: str) -> Iterator[str]:
    command = [sys.executable, "-m", "gistrank", "proxy", "--to", url, "--index", indexes, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(
                found[1] for line in process.stderr if (found := re.search(r" at (http://\S+)$", line))
            )
        finally:
            process.terminate()


def enrich(url: str, name: str) -> None:
    with Target(Configuration.load(store=f"{url}/{name}")) as target:
        Enriching(target, {}).run(lambda _: None)
