"""The Celery app. Its one message only wakes a process, so it may be lost or repeated at no cost."""

import threading
from contextlib import suppress

import redis
from celery import Celery
from kombu.exceptions import KombuError

from gistrank.workers.broker import TIMEOUTS
from gistrank.workers.ledger import Ledger

TASK = "gistrank.work"
_QUEUE = "wake"
_MOST_WAITING = 64  # messages: a woken process works until the ledger is empty


def celery_app(ledger: Ledger) -> Celery:
    broker = ledger.broker
    app = Celery("gistrank", set_as_current=False, fixups=[])
    app.conf.update(
        # Celery logs its URLs, so the credentials go apart from them.
        broker_read_url=broker.location,
        broker_write_url=broker.location,
        broker_user=broker.credentials["username"],
        broker_password=broker.credentials["password"],
        broker_use_ssl=broker.tls or None,
        # Redelivery is the ledger's job; Celery's own would only add writes to Redis.
        broker_transport_options={"global_keyprefix": ledger.prefix, "ack_emulation": False, **TIMEOUTS},
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        accept_content=["json"],
        task_serializer="json",
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=120,
    )
    return app


class Bell:
    """Wakes workers. Safe to share between threads."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._app = ledger, celery_app(ledger)
        self._connection = self._app.connection_for_write(transport_options={"max_retries": 0})
        self._ringing = threading.Lock()

    def ring(self, least: int = 0) -> None:
        """See that a message waits for each batch that does. If this fails, the next sweep rings."""
        prefix, client = self._ledger.prefix, self._ledger.broker.client
        if not self._ringing.acquire(blocking=False):
            return
        try:
            ready, waiting = client.pipeline().zcard(f"{prefix}ready").llen(prefix + _QUEUE).execute()
            for _ in range(max(min(ready, _MOST_WAITING) - waiting, least)):
                self._app.send_task(TASK, connection=self._connection, retry=False, ignore_result=True)
        except (KombuError, redis.RedisError, OSError):
            self.close()
        finally:
            self._ringing.release()

    def close(self) -> None:
        with suppress(KombuError, redis.RedisError, OSError):
            self._connection.collect()
