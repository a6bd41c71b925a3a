"""JSON replies, and the one shape of an error. It is OpenSearch's, so that shippers can read it."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError, to_json
from starlette.exceptions import HTTPException
from starlette.routing import Match

from gistrank.errors import GistrankError, InputError, LimitError, NotFoundError
from gistrank.records import Json
from gistrank.workers.broker import BacklogFullError

log = logging.getLogger(__name__)

RETRY_SECONDS = "2"
TYPES = {
    400: "bad_input",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    408: "timeout",
    409: "version_conflict",
    413: "too_large",
    415: "unsupported_encoding",
    429: "too_many_requests",
    500: "internal_error",
    503: "unavailable",
}


class Reply(JSONResponse):
    def render(self, content: Any) -> bytes:
        try:
            return to_json(content, inf_nan_mode="null")
        except PydanticSerializationError:  # a lone surrogate, echoed from a refused document
            return json.dumps(content).encode()


class Refusal(GistrankError):
    """An error that only HTTP has."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}

    def to_json(self) -> Json:
        return {
            "error": {"type": TYPES.get(self.status, "error"), "reason": str(self)},
            "status": self.status,
        }

    def reply(self) -> Reply:
        retry = {"Retry-After": RETRY_SECONDS} if self.status in (429, 503) else {}
        return Reply(self.to_json(), self.status, {**retry, **self.headers})


def explain(error: ValidationError | RequestValidationError) -> str:
    """The first problem, with its field."""
    problem = error.errors()[0]
    path = problem["loc"][isinstance(error, RequestValidationError) :]
    return f"{'.'.join(map(str, path)) or 'body':.100}: {problem['msg']}"


def refusal_of(error: Exception, request: Request) -> Refusal:
    match error:
        case Refusal():
            return error
        case LimitError() if request.method in ("POST", "PUT"):
            return Refusal(413, str(error))
        case InputError():
            return Refusal(400, str(error))
        case RequestValidationError():
            return Refusal(400, explain(error))
        case NotFoundError():
            return Refusal(404, str(error))
        case HTTPException():
            reason = f"{error.detail}: {request.method} {request.scope['path']:.200}; /docs lists the routes"
            return Refusal(error.status_code, reason, _allow(request) if error.status_code == 405 else None)
        case BacklogFullError():
            return Refusal(429, str(error))
        case GistrankError():
            log.warning("%s", error)
            return Refusal(503, str(error))
    return Refusal(500, "a fault in gistrank; the service's log has the details")


def _allow(request: Request) -> dict[str, str]:
    """Starlette would name only the methods of the path's first route."""

    def is_routed(method: str) -> bool:
        scope = {**request.scope, "method": method}
        return any(route.matches(scope)[0] == Match.FULL for route in request.app.routes)

    return {"Allow": ", ".join(filter(is_routed, ("GET", "PUT", "POST", "DELETE")))}


async def refuse(request: Request, error: Exception) -> Response:
    refusal = refusal_of(error, request)
    if refusal.status != 500:  # its frames hold the body, in a cycle that would wait for the collector
        error.__traceback__ = error.__context__ = None
    return refusal.reply()
