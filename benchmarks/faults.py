"""Nothing is lost: real workers, Redis and OpenSearch are killed under a stream of versions and deletes.

Then one document of 5 MB is queued. The tests run the same trial with fewer documents.
"""

import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Self

from benchmarks.harness import arguments, read_jsonl
from gistrank.errors import UnavailableError
from gistrank.index import Index
from gistrank.ingest.accepting import Accepted, accept, accept_delete
from gistrank.stores.protocol import NO_FILTERS
from gistrank.workers.queue import Queue
from scripts.servers import OpenSearch, Redis, Server


def until(condition: Callable[[], object], seconds: float = 180):
    """The condition's first true value. A server that is away counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(UnavailableError):
            if value := condition():
                return value
        time.sleep(0.02)
    raise TimeoutError(f"not so after {seconds} seconds: {condition}")


class Worker:
    """`gistrank worker`, as users run it. Leaving the `with` block kills it."""

    def __init__(self, store: str, broker: str, *options: str, processes=1, env=None, cwd=None) -> None:
        self._log = tempfile.NamedTemporaryFile("a")  # noqa: SIM115 (closed on exit)
        command = ["worker", "--store", store, "--broker", broker, "--concurrency", str(processes), *options]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "gistrank", *command],
            stdout=self._log,
            stderr=self._log,
            env=os.environ | (env or {}),
            cwd=cwd,
            start_new_session=True,
        )
        self.pid = self.process.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.signal(signal.SIGKILL)
        self.process.wait()
        self._log.close()

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text()

    def signal(self, how: signal.Signals) -> None:
        """To its pool too, as a terminal or a container sends it."""
        if self.process.poll() is None:
            os.killpg(self.pid, how)

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(120)


def leases(queue: Queue) -> dict[bytes, dict]:
    with queue.ledger.broker.explained():
        found = queue.ledger.broker.client.hgetall(f"{queue.ledger.prefix}leases")
    return {batch: json.loads(lease) for batch, lease in found.items()}


def history(texts: Sequence[str], chance: random.Random) -> tuple[list[tuple], dict[str, tuple]]:
    """Shuffled (id, version, text or None for a delete), and each id's newest version and text."""
    writes = [
        (f"d{number}", version, None if version > 1 and chance.random() < 0.3 else f"{text} Take {version}.")
        for number, text in enumerate(texts)
        for version in range(1, chance.randint(1, 3) + 1)
    ]
    newest = {id_: (version, text) for id_, version, text in writes}
    writes += chance.sample(writes, len(writes) // 10)  # senders repeat themselves
    chance.shuffle(writes)
    return writes, newest


class Trial:
    """Each fault strikes while its share of the writes is under way."""

    def __init__(self, queue: Queue, opensearch: Server, redis: Server, stack: contextlib.ExitStack, env):
        self.queue, self.opensearch, self.redis, self._stack, self._env = queue, opensearch, redis, stack, env
        self.workers = [self._start_worker(), self._start_worker()]
        self.jobs: list[str] = []
        self.resumed: list[float] = []  # seconds from a death until the work that it held was done

    def kill_a_pool_process(self, writes: list[Accepted]) -> None:
        batch, lease = self._freeze_at_work(writes)
        os.kill(lease["process"], signal.SIGKILL)
        self._time(batch)

    def kill_a_worker(self, writes: list[Accepted]) -> None:
        batch, lease = self._freeze_at_work(writes)
        pid = next(worker.pid for worker in self.queue.workers() if worker.id == lease["worker"])
        self._replace(next(worker for worker in self.workers if worker.pid == pid))
        self._time(batch)

    def freeze_and_kill_idle_workers(self, writes: list[Accepted]) -> None:
        """A frozen worker still takes a message off Redis, and dies with it."""
        until(lambda: not self.queue.status().backlog and len(self.queue.workers()) == 2, 3600)
        for worker in self.workers:
            worker.signal(signal.SIGSTOP)
        self._send(writes[:1])
        started = time.monotonic()
        for worker in list(self.workers):
            self._replace(worker)
        until(lambda: not self.queue.status().backlog)
        self.resumed.append(time.monotonic() - started)
        self._send(writes[1:])

    def restart_redis(self, writes: list[Accepted]) -> None:
        restart = threading.Timer(3, self.redis.start)

        def stream() -> Iterator[Accepted]:
            yield from writes[: len(writes) // 2]
            until(lambda: leases(self.queue))
            self.redis.kill()
            restart.start()
            yield from writes[len(writes) // 2 :]

        self.jobs.append(self.queue.stream(stream()).job)
        restart.join()

    def restart_opensearch(self, writes: list[Accepted]) -> None:
        self._send(writes[: len(writes) // 2])
        until(lambda: leases(self.queue))
        self.opensearch.kill()
        self._send(writes[len(writes) // 2 :])
        self.opensearch.start()

    def _start_worker(self) -> Worker:
        settings = self.queue.index.settings
        return self._stack.enter_context(Worker(settings.store, settings.broker, env=self._env))

    def _replace(self, worker: Worker) -> None:
        worker.signal(signal.SIGKILL)
        self.workers[self.workers.index(worker)] = self._start_worker()

    def _send(self, writes: list[Accepted]) -> None:
        self.jobs.append(self.queue.submit(writes))

    def _freeze_at_work(self, writes: list[Accepted]) -> tuple[bytes, dict]:
        self._send(writes)
        while True:
            batch, lease = next(iter(until(lambda: leases(self.queue)).items()))
            os.kill(lease["process"], signal.SIGSTOP)
            time.sleep(0.1)
            if batch in leases(self.queue):
                return batch, lease
            os.kill(lease["process"], signal.SIGCONT)

    def _time(self, batch: bytes) -> None:
        started, ledger = time.monotonic(), self.queue.ledger

        def done() -> bool:
            waiting = ledger.broker.client.hkeys(f"{ledger.prefix}batches")
            return not any(id_ == batch or id_.startswith(batch + b".") for id_ in waiting)

        until(done)
        self.resumed.append(time.monotonic() - started)


FAULTS = [
    Trial.kill_a_pool_process,
    Trial.kill_a_worker,
    Trial.freeze_and_kill_idle_workers,
    Trial.restart_redis,
    Trial.restart_opensearch,
]


def run_trial(texts: Sequence[str], opensearch: Server, redis: Server, seed: int, env=None) -> dict:
    chance = random.Random(seed)
    planned, newest = history(texts, chance)
    with contextlib.ExitStack() as stack:
        index = stack.enter_context(Index(f"{opensearch.url}/faults", broker=redis.url))
        trial = Trial(stack.enter_context(Queue(index)), opensearch, redis, stack, env)
        writes = [
            Accepted(id_, accept({"id": id_, "version": version, "text": text}, index.settings))
            if text
            else Accepted(id_, accept_delete(id_, version, index.settings))
            for id_, version, text in planned
        ]
        for place, fault in enumerate(chance.sample(FAULTS, len(FAULTS))):
            print(f"  {fault.__name__.replace('_', ' ')}", flush=True)
            fault(trial, writes[place :: len(FAULTS)])
        reports = [trial.queue.wait(job, 120 + len(writes)) for job in trial.jobs]
        stored = {
            write.id: (write.version, write.source and write.source["text"])
            for write in (entry.write for entry in index.generation.scan())
        }
        status = trial.queue.status()
        return {
            "documents": len(newest),
            "writes": len(writes),
            "writes accounted for": sum(report.done for report in reports),
            "deleted": sum(text is None for _, text in newest.values()),
            "searchable": index.generation.match(None, NO_FILTERS, 0).total,
            "not at their newest version": sum(stored.get(id_) != state for id_, state in newest.items()),
            "failed": status.failed,
            "bytes left in the ledger": status.bytes,
            "exit statuses": [worker.stop() for worker in trial.workers],
            "seconds to resume": [round(seconds, 1) for seconds in trial.resumed],
        }


def queue_a_large_document(stories: Sequence[str], opensearch: Server, redis: Server) -> dict:
    store = f"{opensearch.url}/large"
    with Index(store, broker=redis.url) as index, Queue(index) as queue, Worker(store, redis.url):
        text = json.dumps("\n\n".join(stories))[: index.settings.max_document_bytes - 100]
        text = json.loads(text.rpartition(" ")[0] + ' Zanzibarite."')
        started = time.monotonic()
        receipt = queue.ingest([{"id": "large", "text": text}])
        report = queue.wait(receipt.job)
        return {
            "bytes": len(json.dumps(text)),
            "indexed": report.indexed,
            "found by its last word": index.search("Zanzibarite", mode="lexical").total,
            "seconds": round(time.monotonic() - started),
        }


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["faults", "large"])
    given = parser.parse_args()
    stories = read_jsonl(given.data / "corpora/reuters21578.jsonl")
    with OpenSearch(quick=False, heap="2g") as opensearch, Redis() as redis:
        if given.only != "large":
            titles = [story["title"].capitalize() + "." for story in stories if story.get("title")]
            print(json.dumps(run_trial(titles[: given.documents], opensearch, redis, given.seed), indent=2))
        if given.only != "faults":
            texts = [story["text"] for story in stories]
            print(json.dumps(queue_a_large_document(texts, opensearch, redis), indent=2))


if __name__ == "__main__":
    main()
