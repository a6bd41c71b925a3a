import contextlib

import pytest
import redis

from benchmarks.faults import Worker
from gistrank.index import Index
from gistrank.workers.queue import Queue
from tests.third_party import install_processor

PLUGIN = """
import os, pathlib, signal, time

def trap(draft):
    cured = pathlib.Path(__file__).with_name("cured").exists()
    if "POISON" in draft.text and not cured:
        os.kill(os.getpid(), signal.SIGKILL)
    if "STUCK" in draft.text:
        time.sleep(3600)
    if "SLOW" in draft.text:
        time.sleep(6)
    if "WRONG" in draft.text:
        raise ValueError("no good")
"""


@pytest.fixture
def open_queue(redis_url):
    """Opens queues on the shared Redis, unless given another, and removes their keys afterwards."""
    with contextlib.ExitStack() as stack:

        def forget(queue):
            with redis.Redis.from_url(redis_url) as client:
                names = f"gistrank:addresses:{queue.index.store.name}"
                client.delete(names, *client.scan_iter(f"{queue.ledger.prefix}*", 1000))

        def open_one(store, broker=redis_url):
            queue = stack.enter_context(Queue(stack.enter_context(Index(store, broker=broker))))
            if broker == redis_url:
                stack.callback(forget, queue)
            return queue

        yield open_one


@pytest.fixture
def queue(open_queue, tmp_path):
    return open_queue(tmp_path / "portal.db")


@pytest.fixture
def start_worker(open_queue):
    """Starts a real worker for a queue. It ends before the queue's keys are removed."""
    with contextlib.ExitStack() as stack:

        def start(queue, *options, store=None, **more):
            settings = queue.index.settings
            return stack.enter_context(Worker(store or settings.store, settings.broker, *options, **more))

        yield start


@pytest.fixture
def trap(tmp_path):
    """The environment that adds a third party's processor, which some words make misbehave."""
    installed = install_processor(tmp_path, "trap", PLUGIN)
    return installed | {"GISTRANK_PROCESSORS": "trap,vectors,keyphrases,sentences"}
