"""The tally of an ingest."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields

from gistrank.records import Json, Outcome, Rejection


@dataclass(slots=True)
class Report:
    indexed: int = 0
    unchanged: int = 0  # stored already, so not enriched again
    deleted: int = 0
    superseded: int = 0  # the same or a newer version was stored already
    rejected: list[Rejection] = field(default_factory=list)
    conflicts: list[Rejection] = field(
        default_factory=list
    )  # superseded by the same version of other content

    @property
    def done(self) -> int:
        return self.indexed + self.unchanged + self.deleted + self.superseded

    def add(self, origin: str, outcome: Outcome) -> None:
        if outcome.status != "failed":
            setattr(self, outcome.status, getattr(self, outcome.status) + 1)
        if outcome.cause:
            told = self.rejected if outcome.status == "failed" else self.conflicts
            told.append(Rejection(origin, outcome.cause, outcome.id))

    def include(self, other: "Report") -> None:
        for name in (part.name for part in fields(self)):
            value = getattr(self, name)
            value += getattr(other, name)
            setattr(self, name, value)

    def to_json(self) -> Json:
        return asdict(self)


Progress = Callable[[Report], object]  # called with each batch's own report
