"""`enrich`: passes over someone's index, each from where the last one ended."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NoReturn

from gistrank.errors import NotFoundError, UnavailableError
from gistrank.ingest.parallel import ordered_map
from gistrank.ingest.report import Progress, Report
from gistrank.plugin import scanning
from gistrank.plugin.rewriting import Pointer, rewrite
from gistrank.plugin.target import Target
from gistrank.records import Json

log = logging.getLogger(__name__)

# Takes the batches of documents to rewrite, and tells of each what became of it.
Handler = Callable[[Iterator[list[Pointer]], Progress], None]

POLL_SECONDS = 1.0
_CATCH_UPS = 3  # passes over what the owner wrote meanwhile; each is shorter


class Enriching:
    def __init__(self, target: Target, fields: Mapping[str, str]) -> None:
        self._target, self._fields = target, fields
        self._done: dict[scanning.Shard, int] = {}  # the writes up to this one have been looked at
        self._failed: set[str | None] = set()
        self.report = Report()

    def prepare(self, *, rewriting: bool = True) -> None:
        """Refuse an index that would be harmed, and only then add the mapping."""
        described = self._target.describe()
        recipe = self._target.recipe(described, self._fields)
        if rewriting:
            self._target.check_fields(described, self._fields)
            self._target.check_rewritable(described)
            for index in described:
                self._target.check_sees_all(index)
        self._target.add_mapping(described, recipe)

    def here(self, batches: Iterator[list[Pointer]], progress: Progress) -> None:
        """The handler that rewrites them on this machine."""
        settings = self._target.settings
        for outcomes in ordered_map(
            partial(rewrite, settings, self._target.into), batches, settings.processes
        ):
            part = Report()
            for outcome in outcomes:
                part.add(outcome.id, outcome)
            progress(part)

    def run(self, progress: Progress) -> Report:
        """Enrich all that is there, and what is written meanwhile."""
        found = self.one_pass(self.here, progress)
        for _ in range(_CATCH_UPS):
            found = found and self.one_pass(self.here, progress)
        self._target.refresh()
        return self.report

    def rehearse(self, progress: Progress) -> Report:
        """What a run would do. Nothing is written."""

        def count(batches: Iterator[list[Pointer]], tell: Progress) -> None:
            for batch in batches:
                tell(Report(indexed=len(batch)))

        self.one_pass(count, progress, dry=True)
        return self.report

    def mapping(self) -> Json:
        """Our field's, as an index template would hold it."""
        described = self._target.describe()
        recipe = self._target.recipe(described, self._fields)
        return self._target.definition(next(iter(described.values())), recipe)

    def follow(self, progress: Progress, handle: Handler | None = None) -> NoReturn:
        """Until interrupted. An outage is waited out, and so is an index that is being made anew."""
        told = ""
        while True:
            try:
                self.one_pass(handle or self.here, progress)
                self._failed.clear()
                told = ""
            except (UnavailableError, NotFoundError) as error:
                if told != (told := str(error)):
                    log.warning("waiting: %s", error)
            time.sleep(POLL_SECONDS)

    def one_pass(self, handle: Handler, progress: Progress, *, dry: bool = False) -> int:
        """Hand over what was written since the last pass and needs rewriting. Gives how many that was."""
        target, first, count = self._target, not self._done, 0
        described, marks = target.describe(), scanning.marks(target)
        scanning.check_complete(marks, described)
        if dry:
            target.check_fields(described, self._fields)
            target.check_rewritable(described)
        elif marks.keys() - self._done.keys():
            self.prepare()
            described = target.describe()
        spans = {shard: range(self._done.get(shard, -1) + 1, mark.last + 1) for shard, mark in marks.items()}

        def tell(part: Report) -> None:
            if not first:  # later passes meet this run's own writes, and perhaps a failure again
                part.unchanged, part.rejected = (
                    0,
                    [one for one in part.rejected if one.id not in self._failed],
                )
            self._failed.update(one.id for one in part.rejected)
            self.report.include(part)
            progress(part)

        def batches() -> Iterator[list[Pointer]]:
            nonlocal count
            for batch in scanning.stale(target, target.recipe(described, self._fields), spans, tell):
                count += len(batch)
                yield batch

        if any(spans.values()):
            target.refresh()
            handle(batches(), tell)
        self._done = {shard: mark.complete for shard, mark in marks.items()}
        return count
