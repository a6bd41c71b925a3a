"""What a proxy was started for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from gistrank.configuration import Configuration


@dataclass(frozen=True, slots=True)
class Served:
    settings: Configuration
    indexes: Sequence[str]  # names as callers write them; `*` is a wildcard
    into: str = "gistrank"
    fields: Mapping[str, str] = field(default_factory=dict)
    diversity: float | None = None  # of the searches of these indexes that ask for none

    def has(self, index: object) -> bool:
        return isinstance(index, str) and any(fnmatchcase(index, name) for name in self.indexes)
