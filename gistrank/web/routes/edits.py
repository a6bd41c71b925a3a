"""What the routes that make editors' rules share."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, ConfigDict, Field

from gistrank.records import Json
from gistrank.vocabulary.editing import ChangedError
from gistrank.web.replies import Refusal, Reply
from gistrank.web.service import Service

Top = Annotated[int, Query(ge=1, le=1000)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Made(BaseModel):
    rule: str = Field(description="The id by which this edit is undone.")


async def edit(request: Request, service: Service, make_rule: Callable[[bytes], Json]) -> Reply:
    """One edit at a time. Its reply gains the rule's id."""

    def work(body: bytes) -> Reply:
        try:
            with service.index.vocabulary.edit() as made:
                return Reply(make_rule(body) | {"rule": made[0]})
        except ChangedError as error:
            raise Refusal(409, str(error)) from None

    return await service.writes.run(request, work)
