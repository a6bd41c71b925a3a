"""The tally of an ingest."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields

from gistrank.records import Json, Outcome, Rejection

MOST_LISTED = 10_000  # rejections in the report of a stream, and as many conflicts


@dataclass(slots=True)
class Report:
    indexed: int = 0
    unchanged: int = 0  # stored already, so not enriched again
    deleted: int = 0
    superseded: int = 0  # the same or a newer version was stored already
    rejected: list[Rejection] = field(default_factory=list)
    conflicts: list[Rejection] = field(default_factory=list)  # superseded, with a cause worth telling
    replaced: int = 0  # those of `indexed` that took a live document's place
    missing: int = 0  # deletes of an id that no live document had
    unlisted: int = 0  # rejections past those that `rejected` lists

    @property
    def done(self) -> int:
        return self.indexed + self.unchanged + self.deleted + self.superseded + self.missing

    @property
    def refused(self) -> int:
        return len(self.rejected) + self.unlisted

    def add(self, origin: str, outcome: Outcome) -> None:
        for name in counted_as(outcome):
            if name != "failed":
                setattr(self, name, getattr(self, name) + 1)
        if outcome.cause:
            told = self.rejected if outcome.status == "failed" else self.conflicts
            told.append(Rejection(origin, outcome.cause, outcome.id))

    def include(self, other: "Report") -> None:
        for name in (part.name for part in fields(self)):
            value = getattr(self, name)
            value += getattr(other, name)
            setattr(self, name, value)
        self.unlisted += len(self.rejected[MOST_LISTED:])
        del self.rejected[MOST_LISTED:], self.conflicts[MOST_LISTED:]

    def to_json(self) -> Json:
        return asdict(self)


def counted_as(outcome: Outcome) -> tuple[str, ...]:
    """The counts of a report or a job that an outcome adds to."""
    if outcome.status == "indexed" and outcome.existed:
        return "indexed", "replaced"
    return ("missing",) if outcome.status == "deleted" and not outcome.existed else (outcome.status,)


Progress = Callable[[Report], object]  # called with each batch's own report
