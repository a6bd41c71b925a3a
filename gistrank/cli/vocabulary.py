"""`vocabulary`: the portal's tags, and the editors' tools."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from gistrank.cli.options import JsonOption, ModelOption, StoreOption, TopOption
from gistrank.cli.output import note, out, plain, print_json, print_table

if TYPE_CHECKING:
    from gistrank.records import Json
    from gistrank.stores.protocol import Filters
    from gistrank.vocabulary.editing import EditableVocabulary
    from gistrank.vocabulary.view import Tag

commands = typer.Typer()
vocabulary = typer.Typer(help="List and edit the portal's tags.", no_args_is_help=True)
commands.add_typer(vocabulary, name="vocabulary")

TagArgument = Annotated[str, typer.Argument(metavar="TAG", help="A label, an alias or a slug.")]
TagsArgument = Annotated[list[str], typer.Argument(metavar="TAG", help="Labels, aliases or slugs.")]
FenceOption = Annotated[
    list[str] | None, typer.Option("--filter", metavar="KEY=VALUE", help="Count only these documents.")
]
MinCountOption = Annotated[
    int | None, typer.Option(min=1, help="Documents that a tag needs to be published.", show_default="2")
]


@vocabulary.command("list")
def list_tags(
    top: Annotated[int | None, typer.Option(min=1, help="Only the commonest.", show_default="all")] = None,
    min_count: MinCountOption = None,
    blocked: Annotated[bool, typer.Option("--blocked", help="List the blocked tags instead.")] = False,
    conditions: FenceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """The published tags, commonest first."""
    with opened(store) as tags:
        fence = _fence(tags, conditions)
        _print(tags.blocked(fence)[:top] if blocked else tags.tags(min_count, top, fence), as_json)


@vocabulary.command()
def show(
    name: TagArgument,
    top: TopOption = 10,
    conditions: FenceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """One tag, with its related tags."""
    with opened(store) as tags:
        fence = _fence(tags, conditions)
        tag, related = tags.get(name, fence), tags.related(name, top, fence)
    if as_json:
        print_json(tag.to_json() | {"related": [other.to_json() for other in related]})
    else:
        _print([tag], as_json)
        if related:
            _print(related, as_json, "Related")


@vocabulary.command()
def merge(
    names: TagsArgument,
    into: Annotated[str | None, typer.Option(help="The tag that stays.", show_default="the last TAG")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make tags part of another."""
    with opened(store) as tags:
        _print([tags.merge(*names, into=into or names[-1])], as_json)


@vocabulary.command()
def split(name: TagArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Take a name out of a merged tag; or given the tag's label, all its other names."""
    with opened(store) as tags:
        _print([tags.split(name)], as_json)


@vocabulary.command()
def rename(name: TagArgument, label: str, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Give a tag a new label. Its old slug still leads to it."""
    with opened(store) as tags:
        _print([tags.rename(name, label)], as_json)


@vocabulary.command()
def block(names: TagsArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Hide tags everywhere."""
    with opened(store) as tags:
        _print([tags.block(name) for name in names], as_json)


@vocabulary.command()
def unblock(names: TagsArgument, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show blocked tags again."""
    with opened(store) as tags:
        _print([tags.unblock(name) for name in names], as_json)


@commands.command()
def pin(
    query: str,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="The documents, in order.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put documents first for a query. `vocabulary history` lists the pins."""
    with opened(store) as tags:
        _print_pin("pinned", {"query": query, "documents": tags.pin(query, *ids)}, as_json)


@commands.command()
def unpin(query: str, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Take a query's pin away."""
    with opened(store) as tags:
        _print_pin("unpinned", {"query": query, "documents": tags.unpin(query)}, as_json)


@vocabulary.command()
def suggest(top: TopOption = 20, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Merges to consider: tags that the model finds similar."""
    with opened(store) as tags:
        suggestions = tags.suggestions(top)
    if as_json:
        for suggestion in suggestions:
            print_json(suggestion.to_json())
    else:
        rows = [(s.tag.label, s.tag.count, s.into.label, s.into.count, s.documents) for s in suggestions]
        print_table(["Merge", "Documents", "Into", "Documents", "Similar in"], rows)


@vocabulary.command()
def history(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """The editors' rules in force, oldest first."""
    with opened(store) as tags:
        rules = tags.history()
    if as_json:
        for rule in rules:
            print_json(rule)
    else:
        print_table(
            ["Rule", "At", "Kind", "Tags"],
            [(r["id"], r["at"], r["kind"], _subject(r)) for r in rules],
        )


@vocabulary.command()
def undo(
    rule: Annotated[str | None, typer.Argument(help="From `history`.", show_default="the newest")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a rule."""
    with opened(store) as tags:
        undone = tags.undo(rule)
    if as_json:
        print_json(undone)
    else:
        out.print(plain(f"undid {undone['kind']}: {_subject(undone)}"))


@vocabulary.command("import")
def import_list(
    path: Annotated[str, typer.Argument(help="A CSV file with the columns label and aliases.")],
    only: Annotated[bool, typer.Option("--only", help="Show no tags but these.")] = False,
    learn: Annotated[bool, typer.Option("--learn", help="Find them by meaning too, as house tags.")] = False,
    store: StoreOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a list of preferred tags, in place of any earlier list."""
    from gistrank.index import Index
    from gistrank.readers.taglist import read_tag_list

    with Index(store, model=model) as index:
        entries = read_tag_list(path, index.settings)
        index.create()
        count = index.vocabulary.import_list(entries, only=only, learn=learn)
    if as_json:
        print_json({"listed": count, "only": only, "learn": learn})
    else:
        out.print(f"{count:,} listed, as {'the only' if only else 'house' if learn else 'preferred'} tags")


@vocabulary.command()
def export(min_count: MinCountOption = None, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Print the published tags as CSV that `import` reads back."""
    from gistrank.text.spreadsheet import write_rows

    with opened(store) as tags:
        published = tags.tags(min_count)
    if as_json:
        _print(published, as_json)
    else:
        rows = [
            (plain(tag.label).plain, plain("|".join(tag.aliases)).plain, tag.slug, tag.count)
            for tag in published
        ]
        write_rows(sys.stdout, [("label", "aliases", "slug", "count"), *rows])


@contextmanager
def opened(store: str | None) -> Iterator["EditableVocabulary"]:
    from gistrank.index import Index

    with Index(store) as index:
        yield index.vocabulary


def _fence(tags: "EditableVocabulary", conditions: list[str] | None) -> "Filters":
    from gistrank.search.filters import store_filters

    return store_filters(tags, (), conditions or (), None, None)


def _print_pin(done: str, pin: "Json", as_json: bool) -> None:
    if as_json:
        print_json(pin)
    else:
        out.print(plain(f"{done} {_subject(pin)}"))


def _subject(rule: "Json") -> str:
    if "query" in rule:
        return f"{rule['query']}: {', '.join(rule['documents'])}"
    return (
        f"{rule['document']}: {', '.join(rule['tags'])}" if "document" in rule else " < ".join(rule["tags"])
    )


def _print(tags: Sequence["Tag"], as_json: bool, title: str | None = None) -> None:
    if as_json:
        for tag in tags:
            print_json(tag.to_json())
    elif tags:
        rows = [(t.label + " (blocked)" * t.blocked, t.count, t.slug, ", ".join(t.aliases)) for t in tags]
        print_table(["Tag", "Documents", "Slug", "Aliases"], rows, title)
    else:
        note("no tags")
