"""The page and the API's docs: files of installed packages, with nothing from another site."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

_STATIC = Path(__file__).parent / "static"
PAGE = _STATIC / "index.html"


def add_assets(app: FastAPI) -> None:
    # FastAPI's own docs page has an inline script, which the content security policy forbids.
    app.add_route("/docs", lambda _: FileResponse(_STATIC / "docs.html"), include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=_STATIC))
