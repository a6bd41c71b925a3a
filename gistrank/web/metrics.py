"""Prometheus metrics. A label takes its values from the code, never from a request."""

import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class RequestMetrics:
    """What the service and the proxy share."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "gistrank_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self.seconds = Histogram(
            "gistrank_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=registry
        )
        self.writes = Counter("gistrank_writes", "Writes, by how they ended.", ["outcome"], registry=registry)
        self.writing = Gauge("gistrank_write_requests", "Write requests in progress.", registry=registry)


class Metrics(RequestMetrics):
    def __init__(self) -> None:
        super().__init__()
        registry = self.registry
        self.documents = Gauge("gistrank_documents", "Live documents; NaN if unknown.", registry=registry)
        self.backlog = Gauge("gistrank_queue_backlog", "Queued writes; NaN if unknown.", registry=registry)
        self.failed = Gauge(
            "gistrank_queue_failed", "Failed queued writes; NaN if unknown.", registry=registry
        )


class Measured:
    """Labels a request by its route, or else by the `label` that the application puts in its scope."""

    def __init__(self, app: ASGIApp, metrics: RequestMetrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, send_and_note)
        finally:
            route = getattr(scope.get("route"), "path_format", scope.get("label", "other"))
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            self._metrics.requests.labels(method, route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
