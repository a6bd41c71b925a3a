"""Settings of the queue and its workers."""

from pydantic import Field

from gistrank.settings import Section


class QueueSettings(Section):
    # Queued and failed documents together. Past it the HTTP service refuses, and other senders wait.
    max_backlog_bytes: int = Field(256 * 1024 * 1024, ge=1)
    # A worker that is silent this long counts as dead, and its batches go to the others.
    lease_seconds: float = Field(20, ge=2)
    # A process that takes longer over a batch is killed. A batch over 256 kB gets more, in proportion.
    batch_seconds: float = Field(900, gt=0)
    # A document is listed as failed once it has crashed its worker this often.
    max_crashes: int = Field(4, ge=2)
