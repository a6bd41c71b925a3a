"""The application: routes behind the guard, with one shape of error."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from gistrank.errors import GistrankError, InputError
from gistrank.web.assets import add_assets
from gistrank.web.guard import Guard
from gistrank.web.metrics import Measured
from gistrank.web.replies import refuse
from gistrank.web.routes import documents, operations, search, shippers, tags, texts
from gistrank.web.schemas import ERRORS
from gistrank.web.service import Service

# Reads of a file only compute, so more threads just take turns. Those of a server mostly wait.
_FILE_READS, _SERVER_READS = 4, 16
_SCHEMES = {
    "bearer": {"type": "http", "scheme": "bearer", "description": "The read key, or the write key."},
    "basic": {"type": "http", "scheme": "basic", "description": "Any user, with a key as the password."},
}


async def _refuse_unknown_parameters(request: Request) -> None:
    """A filter that is misspelt, or given to a route that has none, must not pass for honoured."""
    operation = request.app.openapi()["paths"][request.scope["route"].path_format].get(
        request.method.lower(), {}
    )
    known = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
    if unknown := [name for name in request.query_params if name not in known]:
        raise InputError(
            f"{unknown[0]:.100}: no such parameter; this route takes {', '.join(known) or 'none'}"
        )


def create_app(service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        reads = _SERVER_READS if service.is_remote else _FILE_READS
        anyio.to_thread.current_default_thread_limiter().total_tokens = reads
        service.upkeep.start()
        yield
        service.close()

    app = FastAPI(
        title="gistrank",
        summary="Keyphrase tagging, ingest and diversified search.",
        version=version("gistrank"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses=ERRORS,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    for subject in (search, documents, texts, tags, operations):
        app.include_router(subject.router, dependencies=[Depends(_refuse_unknown_parameters)])
    app.include_router(shippers.router)
    add_assets(app)
    for kind in (GistrankError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Guard, service.settings)
    app.add_middleware(Measured, service.metrics)
    document = app.openapi()
    document["components"]["securitySchemes"] = _SCHEMES
    document["security"] = [{"bearer": []}, {"basic": []}, {}]
    return app
