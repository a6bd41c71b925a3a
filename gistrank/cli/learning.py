"""`classify`, and the `vocabulary` commands that teach the tag model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.options import FieldOption, JsonOption, Paths, StoreOption, pairs
from gistrank.cli.output import err, finish, note, out, plain, print_json, print_rejection, print_table
from gistrank.cli.vocabulary import TagsArgument, opened, vocabulary
from gistrank.errors import InputError

if TYPE_CHECKING:
    from gistrank.records import PortalTag
    from gistrank.vocabulary.report import Progress

commands = typer.Typer()

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="A stored document.")]


@commands.command()
def classify(
    paths: Paths, field: FieldOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Suggest the portal's tags for documents. Nothing is stored."""
    from gistrank.index import Index
    from gistrank.ingest.accepting import accept_all
    from gistrank.readers.paths import read
    from gistrank.records import Rejection

    done = rejected = 0
    with Index(store) as index:
        index.count()  # a missing index is refused before anything is read
        for item in accept_all(read(paths, pairs(field), index.settings), index.settings):
            if not isinstance(item, Rejection):
                try:
                    _print(item.write.id, index.classify(item.write.source or {}), as_json)
                    done += 1
                    continue
                except InputError as error:
                    item = Rejection(item.origin, str(error), item.write.id)
            print_rejection(item)
            rejected += 1
    if not done + rejected:
        note("no documents found")
    finish(done, rejected)


@vocabulary.command()
def learn(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Learn the portal's tags now, and test them on the newest documents that editors tagged."""
    with opened(store) as tags, stages() as progress:
        learned = tags.learn(progress)
    if as_json:
        print_json(learned.to_json())
        return
    out.print(
        f"Model {learned.model}: {learned.house:,} house tags from {learned.examples:,} examples, "
        f"and {learned.discovered:,} tags discovered in {learned.documents:,} documents."
    )
    if learned.tested:
        rows = [
            (
                s.label,
                s.examples,
                s.true,
                s.given,
                *("" if v is None else f"{v:.0%}" for v in (s.precision, s.recall)),
            )
            for s in (learned.overall, *learned.scores)
            if s.true or s.given
        ]
        title = f"On {learned.tested:,} of the newest examples, judged by the older ones alone"
        print_table(["Tag", "Examples", "By editors", "By the model", "Precision", "Recall"], rows, title)
    for remark in learned.notes:
        note(remark)


@vocabulary.command()
def assign(
    id: IdArgument, names: TagsArgument, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Give one document these tags, and teach the next model."""
    with opened(store) as tags:
        _print(id, tags.assign(id, *names), as_json)


@vocabulary.command()
def dismiss(
    id: IdArgument, names: TagsArgument, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Keep these tags off one document, and teach the next model."""
    with opened(store) as tags:
        _print(id, tags.dismiss(id, *names), as_json)


@contextmanager
def stages() -> Iterator["Progress"]:
    """A bar for learning's stages. It shows only on a terminal, and only once one has begun."""
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = (TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    with Bar(*columns, console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("", visible=False)

        def advance(stage: str, done: int, total: int) -> None:
            label = f"{stage}: {done:,} documents" if total else f"{stage} the portal's tags"
            bar.update(task, description=label, completed=done, total=total or 1, visible=True)

        yield advance


def _print(id: str, tags: Sequence["PortalTag"], as_json: bool) -> None:
    if as_json:
        print_json({"id": id, "tags": [tag._asdict() for tag in tags]})
    elif tags:
        rows = [(tag.label, f"{tag.confidence:.2f}", tag.origin) for tag in tags]
        out.print(plain(id, "bold"))
        print_table(["Tag", "Confidence", "Origin"], rows)
    else:
        out.print(plain(id, "bold"), "\n no tags\n")
