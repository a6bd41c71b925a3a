"""A worker: a Celery prefork pool with a sweeper beside it."""

import logging
import os
import signal
import socket
import time
import warnings
from contextlib import suppress
from typing import Any

import billiard
from celery import signals
from celery.exceptions import SecurityWarning
from loky import cpu_count

from gistrank.errors import GistrankError, UnavailableError
from gistrank.ingest.pipeline import Enricher
from gistrank.workers.messages import TASK, celery_app
from gistrank.workers.process import Flag, PoolProcess, Work
from gistrank.workers.queue import Queue
from gistrank.workers.sweeper import Sweeper

log = logging.getLogger(__name__)


def run_worker(queue: Queue, work: Work | None = None) -> None:
    """Work in this process's main thread until SIGTERM or Ctrl-C. Batches that are under way end first."""
    settings, stopping = queue.index.settings, Flag()
    _set_up_logging()
    Enricher(settings)  # a wrong setting is refused now: no wait would cure it
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    if not _await_broker(queue, stopping):
        return
    host, processes = socket.gethostname(), settings.processes or cpu_count()
    name = f"{host}-{os.getpid()}-{os.urandom(2).hex()}"  # in a container, the other two repeat
    pool_process = PoolProcess(name, queue, work or Work(), stopping)

    def wake() -> None:
        pool_process.work()

    def stop_taking(**_: Any) -> None:
        stopping.set()

    def start_sweeping(**_: Any) -> None:
        if stopping:  # the signal came before Celery listened for it
            signal.raise_signal(signal.SIGTERM)
        sweeper.start()
        log.info("working for %s with concurrency %d", queue.index.store.location, processes)

    def living() -> list[int]:
        with suppress(AttributeError):  # Celery drops its pool once the processes have ended
            return list(worker.pool.info["processes"])
        return []

    app = celery_app(queue.ledger)
    app.task(name=TASK, shared=False)(wake)
    billiard.set_start_method("fork", force=True)
    warnings.simplefilter("ignore", SecurityWarning)  # it is about pickle as root; only JSON is accepted here
    worker = app.Worker(
        hostname=f"gistrank@{name}",
        concurrency=processes,
        pool_cls="prefork",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    record = {"id": name, "host": host, "pid": os.getpid(), "processes": processes}
    sweeper = Sweeper(queue.ledger, record, queue.settings, living, stopping)
    signals.worker_shutting_down.connect(stop_taking, weak=False)
    signals.worker_ready.connect(start_sweeping, weak=False)
    try:
        worker.start()
    finally:
        sweeper.stop()
    if not stopping:
        raise GistrankError("the worker stopped by itself; its work stays queued")
    log.info("stopped")


def _await_broker(queue: Queue, stopping: Flag) -> bool:
    told = ""
    with suppress(KeyboardInterrupt):
        while not stopping:
            try:
                queue.ping()
                return True
            except UnavailableError as error:
                if told != (told := str(error)):
                    log.warning("waiting: %s", error)
            stopping.wait(1)
    return False


def _set_up_logging() -> None:
    handler = logging.StreamHandler()
    formatter = logging.Formatter("%(asctime)sZ [%(process)d] %(message)s", "%Y-%m-%dT%H:%M:%S")
    formatter.converter = time.gmtime
    handler.setFormatter(formatter)
    # Celery tells of each lost connection and process with a traceback. The sweeper does it in a line.
    levels = {"gistrank": logging.INFO, "celery": logging.CRITICAL, "kombu": logging.CRITICAL}
    for name, level in (levels | {"multiprocessing": logging.CRITICAL}).items():
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(level)
    signals.setup_logging.connect(
        lambda **_: None, weak=False
    )  # with a receiver, Celery leaves logging alone
