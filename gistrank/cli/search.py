"""`search` and `rerank`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from gistrank.cli import output
from gistrank.cli.options import (
    DiversityOption,
    FieldOption,
    JsonOption,
    ModelOption,
    StoreOption,
    TopOption,
    pairs,
)

if TYPE_CHECKING:
    from rich.text import Text

    from gistrank.search.results import Hit, Page

commands = typer.Typer()

RERANK_LINE_BYTES = 100 * 1024 * 1024  # a line holds many documents, and perhaps their vectors
SCORERS = "bm25f, bm25, tfidf, ast, ast-plain, count, frequency, or a plugin's"
DiversifierOption = Annotated[str, Option("--diversifier", help="coverage, or textbook for plain MMR.")]
ExplainOption = Annotated[bool, Option("--explain", help="Show why each hit is where it is.")]
TagOption = Annotated[list[str] | None, Option("--tag", help="Only documents with this tag; repeatable.")]
FilterOption = Annotated[
    list[str] | None,
    Option("--filter", metavar="KEY=VALUE", help="Only those with this metadata; or != > >= < <=."),
]
SinceOption = Annotated[str | None, Option("--since", metavar="DATE", help="Published then or later.")]
UntilOption = Annotated[str | None, Option("--until", metavar="DATE", help="Published then or earlier.")]


@commands.command()
def search(
    query: Annotated[
        str,
        Argument(help='Words, "exact phrases" and -unwanted words. Empty, it lists what the filters pass.'),
    ],
    mode: Annotated[str, Option(help="hybrid, lexical or semantic.")] = "hybrid",
    scorer: Annotated[str, Option(help=f"{SCORERS}.")] = "bm25f",
    diversity: DiversityOption = None,
    diversifier: DiversifierOption = "coverage",
    top: TopOption = 10,
    page: Annotated[int, Option(min=1, help="Which page of hits.")] = 1,
    tag: TagOption = None,
    filter: FilterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    sort: Annotated[
        str, Option(metavar="[-]KEY", help="relevance, date (newest first), or a key; - descends.")
    ] = "relevance",
    fresh: Annotated[
        float | None, Option(metavar="DAYS", help="Favour new documents; the boost halves in so many days.")
    ] = None,
    as_typed: Annotated[bool, Option("--as-typed", help="Search no near spellings or completions.")] = False,
    facets: Annotated[int, Option(min=0, help="Also list so many of the matches' commonest tags.")] = 0,
    facet_by: Annotated[list[str] | None, Option(metavar="KEY", help="Also count this key's values.")] = None,
    show: Annotated[
        list[str] | None, Option(metavar="KEY", help="Give each hit's value of this key.")
    ] = None,
    explain: ExplainOption = False,
    store: StoreOption = None,
    model: ModelOption = None,
    json: JsonOption = False,
) -> None:
    """Search the index."""
    from gistrank.index import Index

    with Index(store, model=model) as index:
        found = index.search(
            query,
            mode=mode,
            scorer=scorer,
            diversity=diversity,
            diversifier=diversifier,
            top=top,
            page=page,
            tags=tag or (),
            filters=filter or (),
            since=since,
            until=until,
            sort=sort,
            fresh=fresh,
            as_typed=as_typed,
            facets=facets,
            facet_by=facet_by or (),
            show=show or (),
            explain=explain,
        )
    for message in found.notes:
        output.note(message)
    if found.suggestion:
        output.note("To search as typed, give --as-typed.")
    if json:
        for hit in found.hits:
            output.print_json(hit.to_json())
        if facets or facet_by:
            output.print_json({name: found.to_json()[name] for name in ("total", "facets", "facet_by")})
    else:
        _print_page(found, page)


@commands.command()
def suggest(
    typed: Annotated[str, Argument(help="The start of a tag, a title or a query.")],
    top: TopOption = 10,
    tag: TagOption = None,
    filter: FilterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Complete what has been typed, with tags and titles."""
    from gistrank.index import Index

    with Index(store) as index:
        narrowing = {"tags": tag, "filters": filter, "since": since, "until": until}
        found = index.searching(lambda searcher: searcher.suggest(typed, top, **narrowing).to_json())
    if json:
        output.print_json(found)
        return
    rows: list[list[object]] = [["tag", tag["label"], f"{tag['count']:,}"] for tag in found["tags"]]
    rows += [["title", title["title"], title["id"]] for title in found["titles"]]
    if rows:
        output.print_table(["kind", "completion", "documents or id"], rows)
    else:
        output.out.print("No completions.")


@commands.command()
def rerank(
    path: Annotated[str, Argument(metavar="HITS.jsonl", help='Lines of {"query", "hits"}; - for stdin.')],
    scorer: Annotated[str | None, Option(help=f"Score the hits anew: semantic, hybrid, {SCORERS}.")] = None,
    field: FieldOption = None,
    diversity: DiversityOption = None,
    diversifier: DiversifierOption = "coverage",
    top: TopOption = 10,
    explain: ExplainOption = False,
    model: ModelOption = None,
    json: JsonOption = False,
) -> None:
    """Diversify, or score anew, hits from any engine."""
    from gistrank.configuration import Configuration
    from gistrank.errors import InputError
    from gistrank.readers.paths import read
    from gistrank.records import Rejection
    from gistrank.search import rerank as ranking

    options: dict[str, Any] = {
        "diversifier": diversifier,
        "fields": pairs(field),
        "explain": explain,
        "settings": (settings := Configuration.load()),
    }
    ranking.rerank("", [], diversity, top, scorer, model, **options)  # a wrong option is no line's fault
    done = rejected = 0
    room = max(settings.max_document_bytes, RERANK_LINE_BYTES)
    for record in read([path], settings=settings.updated(max_document_bytes=room)):
        if not isinstance(record, Rejection):
            try:
                line = record.data
                if not line.keys() >= {"query", "hits"}:
                    raise InputError('a line must be {"query": ..., "hits": [...]}')
                hits = ranking.rerank(line["query"], line["hits"], diversity, top, scorer, model, **options)
            except InputError as error:
                record = Rejection(record.origin, str(error))
        if isinstance(record, Rejection):
            output.print_rejection(record)
            rejected += 1
        elif json:
            output.print_json({**line, "hits": hits})
            done += 1
        else:
            _print_reranked(line["query"], hits, options["fields"])
            done += 1
    output.finish(done, rejected)


def _print_page(found: "Page", number: int) -> None:
    for hit in found.hits:
        _print_hit(hit)
    if found.hits:
        total = f"{found.total:,}" if found.exact else f"at least {found.total:,}"
        rest = f" For more, give --page {number + 1}." if found.more else ""
        output.out.print(f"Hits {found.hits[0].rank} to {found.hits[-1].rank} of {total}.{rest}")
    else:
        output.out.print(f"No hits on this page; {found.total:,} in all." if found.total else "No hits.")
    facets = {"Tags": [(tag.label, tag.count, tag.exact) for tag in found.facets]}
    facets |= {key: [(v.value, v.count, v.exact) for v in values] for key, values in found.facet_by.items()}
    for name, values in facets.items():
        if listed := ", ".join(
            f"{label} ({count:,}{'' if exact else '+'})" for label, count, exact in values
        ):
            output.out.print(output.plain(f"{name}: {listed}"))


def _print_hit(hit: "Hit") -> None:
    record = hit.to_json()
    snippet = output.plain(hit.snippet)
    for start, end in hit.highlights:
        snippet.stylize("bold yellow", start, end)
    facts = [
        hit.id,
        f"score {hit.score:.3f}",
        (record["published"] or "")[:10],
        hit.url,
        "pinned" * hit.pinned,
    ]
    facts += [
        f"{key}: {', '.join(map(str, v)) if isinstance(v, list) else v}" for key, v in hit.metadata.items()
    ]
    lines = [
        output.plain(" · ".join(filter(None, facts)), "dim"),
        snippet,
        output.plain(", ".join(hit.tags), "cyan"),
    ]
    _print_block(hit.rank, hit.title or hit.id, [*lines, *_details(record)])


def _print_reranked(query: str, hits: list[dict[str, Any]], fields: dict[str, str]) -> None:
    from gistrank.search.rerank import read_hit

    output.out.print(output.plain(query, "bold underline"))
    for hit in hits:
        known = read_hit(hit, hit["rank"], fields)
        facts = output.plain(f"{hit.get('id', hit.get('_id', 'no id'))} · score {hit['score']:.3f}", "dim")
        _print_block(hit["rank"], known["title"] or known["text"][:80], [facts, *_details(hit)])
    if not hits:
        output.out.print("No hits.\n")


def _print_block(rank: int, title: str, lines: list["Text"]) -> None:
    output.out.print(output.plain(f"{rank:>2}. {title}", "bold"))
    for line in filter(None, lines):
        for part in line.wrap(output.out, max(output.out.width - 4, 20)):
            part.rstrip()
            output.out.print("   ", part)
    output.out.print()


def _details(hit: dict[str, Any]) -> list["Text"]:
    lines = [f"Copies: {', '.join(map(str, hit['copies']))}"] if hit.get("copies") else []
    if why := hit.get("explanation"):
        lines.append("score = " + " + ".join(f"{step['name']} {step['score']:.3f}" for step in why["steps"]))
        names = ("lexical", "similarity", "relevance", "ambiguity", "diversity", "support", "redundancy")
        steps = [f"{name} {why[name]:.3f}" for name in names if why[name] is not None]
        lines.append(", ".join(steps) + (f" (resembles {why['resembles']})" if why["resembles"] else ""))
        if why["relevance_rank"] not in (None, hit["rank"]):
            lines.append(f"moved here from rank {why['relevance_rank']} by relevance alone")
        for term in why["terms"]:
            inputs = ", ".join(
                f"{name} {value:.5g}" for name, value in {"weight": term["weight"], **term["inputs"]}.items()
            )
            lines.append(f"  {term['score']:.3f}  {term['term']} in {term['field']}: {inputs}")
    return [output.plain(line, "magenta") for line in lines]
