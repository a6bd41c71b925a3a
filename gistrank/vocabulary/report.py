"""What learning found."""

from collections.abc import Callable
from dataclasses import dataclass

from gistrank.records import Json

Progress = Callable[[str, int, int], None]  # a stage, and its documents: done, and in all (0: not counted)


def unwatched(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True, slots=True)
class TagScore:
    """How a house tag did on the newest tagged documents, when only the older ones were learned from."""

    label: str
    slug: str
    examples: int
    true: int  # tested documents that editors gave it to
    given: int  # that the model gave it to
    right: int

    @property
    def precision(self) -> float | None:
        return round(self.right / self.given, 3) if self.given else None

    @property
    def recall(self) -> float | None:
        return round(self.right / self.true, 3) if self.true else None

    def to_json(self) -> Json:
        names = ("label", "slug", "examples", "true", "given", "right", "precision", "recall")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, slots=True)
class Learned:
    model: int  # its number
    documents: int
    examples: int  # documents with editors' tags or corrections
    house: int  # tags
    discovered: int
    tested: int = 0  # documents
    scores: tuple[TagScore, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def overall(self) -> TagScore:
        sums = (sum(getattr(score, name) for score in self.scores) for name in ("true", "given", "right"))
        return TagScore("all", "", self.examples, *sums)

    def to_json(self) -> Json:
        names = ("model", "documents", "examples", "house", "discovered", "tested")
        return {name: getattr(self, name) for name in names} | {
            "precision": self.overall.precision,
            "recall": self.overall.recall,
            "scores": [score.to_json() for score in self.scores],
            "notes": list(self.notes),
        }
