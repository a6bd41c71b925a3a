"""A reverse proxy before one cluster. It enriches writes, diversifies searches, and passes all else on."""

import logging
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from urllib.parse import unquote

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from gistrank.encoders.loading import load_encoder
from gistrank.encoders.protocol import Encoder
from gistrank.errors import GistrankError, InputError, ModelError
from gistrank.plugin.asked import Asked
from gistrank.plugin.recipe import check_names
from gistrank.plugin.searches import Search, plan
from gistrank.plugin.served import Served
from gistrank.plugin.settings import ProxySettings
from gistrank.plugin.upstream import Answer, Call, Upstream
from gistrank.plugin.writes import Writes
from gistrank.settings import Settings
from gistrank.web.bodies import ENCODINGS, Intake, arriving, encoding_of
from gistrank.web.guard import Hosts, is_loopback
from gistrank.web.listening import listen, run
from gistrank.web.metrics import Measured, RequestMetrics
from gistrank.web.replies import refusal_of

log = logging.getLogger(__name__)

_SMALL_BYTES = 65_536  # a body that is sent on in one piece


def serve(to: str, served: Served, limits: ProxySettings, announce: Callable[[str], object]) -> None:
    """Answer requests until interrupted. `announce` gets the address once the proxy is ready."""
    check_names(served.into, served.fields)
    proxy = Proxy(Upstream(to, served.settings), served, limits)
    with listen(limits) as listener:
        if not is_loopback(limits.host):
            log.warning(
                "other machines can now reach the cluster through this one, with no TLS on the way here"
            )
        run(Measured(proxy, proxy.metrics), listener, announce, dated=False)


def _query_encoder(settings: Settings) -> Encoder | None:
    try:
        return load_encoder(settings.model, settings.device)
    except ModelError as error:  # the cluster must stay within reach
        log.warning("%s; searches are diversified without regard to how clear the query is", error)
        return None


class Proxy:
    def __init__(self, upstream: Upstream, served: Served, limits: ProxySettings) -> None:
        self._upstream, self._served, self._limits = upstream, served, limits
        self.metrics = RequestMetrics()
        self._hosts = Hosts(limits)
        self._writes = Writes(served, limits, upstream, self.metrics)
        self._searches = Intake("searches", limits)
        self._encoder = _query_encoder(served.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        request = Request(scope, receive)
        try:
            found = await self._route(request, Call.of(scope))
            await (found.send(send) if isinstance(found, Answer) else self._upstream.relay(found, send))
        except GistrankError as error:
            reply = refusal_of(error, request).reply()
            await Answer(reply.status_code, reply.raw_headers, bytes(reply.body)).send(send)

    async def _route(self, request: Request, call: Call) -> Answer | Call:
        """The answer, or the call whose answer is to be passed on."""
        scope, method = request.scope, call.method
        steps = [unquote(step) for step in call.path.rstrip("/").split("/")[1:]]
        if steps == ["_gistrank", "healthz"]:  # a load balancer probes by an address that nobody listed
            scope["label"] = "healthz"
            return Answer(200, [(b"content-type", b"application/json")], b'{"status":"ok"}')
        self._hosts.check(request.headers.get("host", ""))
        readable = encoding_of(request) in ENCODINGS
        writes = readable and method in ("POST", "PUT")
        match steps:
            case ["_gistrank", "metrics"]:
                scope["label"] = "metrics"
                kind = (b"content-type", CONTENT_TYPE_LATEST.encode())
                return Answer(200, [kind], generate_latest(self.metrics.registry))
            case ["_bulk"] | [_, "_bulk"] if writes:
                scope["label"] = "_bulk"
                return await self._writes.forward(
                    request, call, steps[0] if steps[1:] else None, None, bulk=True
                )
            case [index, "_doc" | "_create", *id_] if writes and len(id_) < 2 and self._served.has(index):
                scope["label"] = "_doc"
                return await self._writes.forward(request, call, index, "".join(id_), bulk=False)
            case ["_search"] | [_, "_search"] if readable and method in ("GET", "POST"):
                scope["label"] = "_search"
                return await self._search(request, call, steps[0].split(",") if steps[1:] else ["_all"])
        return replace(call, body=await self._body(request))

    async def _search(self, request: Request, call: Call, indexes: list[str]) -> Answer | Call:
        async with self._searches.admitted(request) as body:
            call = call.carrying(body)
        if not (self._served.diversity or b"gistrank" in body or "diversity" in call.query):
            return call
        if not (asked := Asked.read(request.query_params, body)):
            if "diversity" in request.query_params:
                raise InputError("a search can be diversified only if its body is a JSON object")
            return call
        planned = plan(self._served, call, asked, indexes, request.headers.get("accept", ""))
        if isinstance(planned, Search):
            request.scope["label"] = "_search, diversified"
            return await planned.run(self._upstream, self._encoder)
        return planned

    async def _body(self, request: Request) -> bytes | AsyncIterator[bytes] | None:
        if (
            "transfer-encoding" in request.headers
            or int(request.headers.get("content-length", 0)) > _SMALL_BYTES
        ):
            return arriving(request, self._limits.body_timeout)
        return b"".join([chunk async for chunk in arriving(request, self._limits.body_timeout)]) or None

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await self._upstream.open()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self._upstream.close()
        self._writes.close()
        await send({"type": "lifespan.shutdown.complete"})
