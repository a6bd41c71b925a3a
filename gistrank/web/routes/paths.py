"""Names in a route's path: any text, with or without its slashes percent-encoded."""

from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import Path
from starlette.convertors import Convertor, register_url_convertor

Id = Annotated[str, Path(description="May hold slashes.", examples=["jaguar-range"])]
Slug = Annotated[str, Path(description="A slug, a label or an alias.", examples=["big-cats"])]


class _Quoted(Convertor[str]):
    def __init__(self, endings: tuple[str, ...]) -> None:
        self.regex = ".+" + "".join(f"(?<!/{ending})" for ending in endings)  # type: ignore[misc]

    def convert(self, value: str) -> str:
        return unquote(value)

    def to_string(self, value: str) -> str:
        return quote(value, safe="")


def path_of(prefix: str, parameter: str, *endings: str) -> str:
    """`prefix/{parameter}`. A name that ends as one of the routes below it must encode that slash."""
    register_url_convertor(f"quoted_{parameter}", _Quoted(endings))
    return f"{prefix}/{{{parameter}:quoted_{parameter}}}"
