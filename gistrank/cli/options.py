"""Options that several commands share. None means "not given", so that the environment can speak."""

from typing import Annotated

from typer import Argument, BadParameter, Option

Paths = Annotated[list[str], Argument(metavar="PATH", help="Files, folders, or - for standard input.")]
StoreOption = Annotated[
    str | None,
    Option(
        "--store",
        help="A SQLite file, or an OpenSearch URL that ends in the index.",
        show_default="gistrank.db",
    ),
]
BrokerOption = Annotated[str | None, Option("--broker", help="A Redis URL.", show_default="local Redis")]
ModelOption = Annotated[str | None, Option("--model", help="A model's name or folder.")]
JsonOption = Annotated[bool, Option("--json", help="Print JSON Lines, and nothing else.")]
TopOption = Annotated[int, Option("--top", min=0, help="How many to give.")]
DiversityOption = Annotated[
    float | None, Option("--diversity", min=0, max=1, help="From 0 (relevance only) to 1.")
]
FieldOption = Annotated[
    list[str] | None,
    Option("--field", metavar="OURS=THEIRS", help="Read a field from another key or column: text=story."),
]


def pairs(given: list[str] | None) -> dict[str, str]:
    """What `--field` was given."""
    if not all("=" in pair for pair in given or []):
        raise BadParameter("write it as OURS=THEIRS, such as text=story", param_hint="--field")
    return {ours.strip().lower(): theirs for ours, _, theirs in (pair.partition("=") for pair in given or [])}
