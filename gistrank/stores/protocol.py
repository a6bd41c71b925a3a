"""What a store answers. `tests/stores/test_contract.py` holds every store to it.

A `Store` is one named index. Its documents live in a `Generation`, which has one model and one
analysis. A reindex fills the next generation beside the live one, and promotes it.

Any call may raise `UnavailableError` (try again later), `StaleGenerationError` (ask for the live
generation again) or `StoreError` (no use trying again).
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from gistrank.errors import MismatchError
from gistrank.records import Entry, Facet, Field, Json, Outcome, Vectors

FORMAT_VERSION = 2
MAX_DEPTH = 10_000  # OpenSearch's limit on `from + size`
COMPLETIONS = 100
FAVOUR = 100

# Analysed terms at consecutive positions. One term is looked for in every weighted field; several
# only in `title`, `text` and `aside`. A term holds no white space and no upper-case ASCII letter.
Phrase = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class IndexRecord:
    generation: int
    model: str
    dimension: int
    analysis: int
    format: int = FORMAT_VERSION  # of an earlier one, a generation can be read, counted and dropped
    revision: str = ""  # of the model, where it is pinned
    chance_similarity: float = 0  # the cosine that the model gives a query and an unrelated text

    @classmethod
    def from_stored(cls, fields: Json, location: str) -> "IndexRecord":
        """The format is checked first, as a later one may have other fields."""
        if fields["format"] > FORMAT_VERSION:
            raise MismatchError(
                f"{location} has format {fields['format']}, and this gistrank reads {FORMAT_VERSION}; "
                "upgrade gistrank"
            )
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class TermQuery:
    """Matches a document that holds one phrase of each `required` group or, with no such group, any of
    `phrases`. Only `phrases` are scored. The documents of `also` match too, whatever they hold."""

    phrases: tuple[Phrase, ...]
    weights: Mapping[Field, float]
    required: tuple[tuple[Phrase, ...], ...] = ()
    also: frozenset[str] = frozenset()
    # A match scores `FAVOUR` more if its title holds a term of each group. In place of the last group's, a
    # term that starts with `unfinished` will do, if that has 2 to 19 letters.
    favoured: tuple[frozenset[str], ...] = ()
    unfinished: str = ""


@dataclass(frozen=True, slots=True)
class Filters:
    """All must hold. A group of `keywords` holds when the document has any of its values."""

    keywords: tuple[tuple[Facet, frozenset[str]], ...] = ()
    since: float | None = None  # both ends are included; a document with no date is outside any range
    until: float | None = None
    ids: frozenset[str] | None = None
    # A group holds when one of the document's `order` values lies in one of its ranges, ends included.
    ranges: tuple[tuple[tuple[str, str], ...], ...] = ()
    without: tuple[tuple[Facet, frozenset[str]], ...] = ()  # the document has none of these values
    unwanted: tuple[Phrase, ...] = ()  # and holds none of these in `title`, `text` or `aside`

    def having(self, facet: Facet, values: Iterable[str]) -> "Filters":
        return replace(self, keywords=(*self.keywords, (facet, frozenset(values))))


NO_FILTERS = Filters()


class Sort(NamedTuple):
    """By a key's `order` values, or with no key by date. Documents that have none come last."""

    key: str | None
    descending: bool


NEWEST_FIRST = Sort(None, descending=True)


class Candidate(NamedTuple):
    """What ranking needs of a live document."""

    id: str
    title: str
    text: str
    url: str | None
    published: float | None
    tags: Mapping[str, str]
    tokens: Mapping[Field, str]
    vector: "Vectors | None"
    cosines: Sequence[float]  # of each passage to the vector asked with; none if either is missing
    lang: str
    prints: Sequence[str] = ()  # its `text` keyword, then its `band` keywords
    aside: str = ""
    passage_ends: Sequence[int] = ()

    @property
    def similarity(self) -> float | None:
        return max(self.cosines, default=None)


@dataclass(frozen=True, slots=True)
class Ranked:
    """Ids in the store's native order, best first, with its own scores."""

    ids: Sequence[str] = ()
    scores: Sequence[float] = ()
    total: int = 0  # all matches; for a vector on OpenSearch, only those returned
    # Of the matches that share their `text` keyword with another. Left empty in a sorted list.
    texts: Mapping[str, str] = field(default_factory=dict)  # id -> that keyword, at least for those of `ids`
    repeated: Mapping[str, int] = field(default_factory=dict)  # that keyword -> how many matches have it

    @property
    def distinct(self) -> int:
        """The matches, with identical texts counted once."""
        return self.total - sum(self.repeated.values()) + len(self.repeated)


@dataclass(frozen=True, slots=True)
class Pool:
    lexical: Ranked
    semantic: Ranked  # its scores are cosines
    candidates: Mapping[str, Candidate]  # every id of both lists
    refusal: str = ""  # why the store would not search by the vector


@dataclass(frozen=True, slots=True)
class FieldStatistics:
    documents: int = 0  # that have at least one token in the field
    tokens: int = 0
    frequencies: Mapping[str, int] = field(default_factory=dict)  # term -> documents; absent means 0


class Generation(Protocol):
    """The documents of an index. Only `get` and `scan` see tombstones. Safe to share between threads."""

    @property
    def record(self) -> IndexRecord: ...

    @property
    def is_remote(self) -> bool:
        """A call waits for a server, so other work can be done meanwhile."""

    @property
    def has_vector_search(self) -> bool:
        """False on a cluster with no k-NN plugin: there `nearest` raises, and `pool.semantic` is empty."""

    def write(
        self, entries: Sequence[Entry], *, rewrite: bool = False, refresh: bool = True
    ) -> list[Outcome]:
        """Store each entry durably, unless its id has the same or a newer version; in the order given.
        A version from the sender also replaces any tombstone whose version is a time.

        An outcome is `indexed`, `deleted`, `superseded`, or `failed` where the store refuses that entry
        itself. What is not the entry's fault raises. With `rewrite`, the same version replaces too. With
        `refresh`, the entries are searchable on return. A generation that was replaced raises
        `StaleGenerationError`.
        """

    def refresh(self) -> None:
        """Make all that was written searchable."""

    def get(self, ids: Sequence[str]) -> dict[str, Entry]:
        """The newest entry of each known id, refreshed or not."""

    def clock_versions(self, ids: Sequence[str]) -> dict[str, int]:
        """The version of each known id whose sender gave it none. Cheaper than `get`, and as fresh."""

    def checkpoint(self) -> int:
        """A mark for `scan`."""

    def scan(self, since: int | None = None) -> Iterator[Entry]:
        """Every entry, in bounded memory; or at least all written after the checkpoint `since`."""

    def ids(self) -> Iterator[str]:
        """Those of every entry, in bounded memory."""

    def revision(self) -> Hashable:
        """Cheap. Changes with this store's writes and rules at once, and with others' within two seconds."""

    def match(
        self, query: TermQuery | None, filters: Filters, limit: int, *, sort: Sort | None = None
    ) -> Ranked:
        """Documents that match, or with no query all that pass the filters. `limit` 0 only counts.

        Ties break the same way in every call.
        """

    def nearest(self, vector: Vectors, filters: Filters, limit: int, *, floor: float) -> Ranked:
        """Documents by their best passage's cosine, which is at least `floor`."""

    def candidates(self, ids: Sequence[str], vector: "Vectors | None" = None) -> dict[str, Candidate]:
        """Those of the ids that are live."""

    def pool(
        self, query: TermQuery | None, vector: "Vectors | None", filters: Filters, size: int, *, floor: float
    ) -> Pool:
        """`match` (if there is a query), `nearest` (if a vector) and their `candidates`, together."""

    def statistics(self, terms: Sequence[str], fields: Sequence[Field]) -> dict[Field, FieldStatistics]:
        """Of the whole index, whatever the filters."""

    def words(self, near: Sequence[str] = (), prefix: str = "", *, any_start: bool = False) -> dict[str, int]:
        """Words as documents write them (`text.analysis.written_words`), each with a count of its documents.

        They are those within two edits of one of `near`, with its first letter unless `any_start`; and the
        `COMPLETIONS` commonest that start with `prefix`, which has three letters or more.
        """

    def facet(
        self,
        name: Facet,
        *,
        query: TermQuery | None = None,
        filters: Filters = NO_FILTERS,
        prefixes: Sequence[str] | None = None,
        values: Sequence[str] | None = None,
        min_count: int = 1,
        limit: int | None = None,
    ) -> dict[str, int]:
        """Value -> matching documents that have it; the commonest first, then by value.

        With `prefixes`, only values that start with one of them; or with `values`, only those.
        """


class Shelf(Protocol):
    """One value that belongs to the whole index, and outlives a reindex. Each edition has a number."""

    def number(self) -> int:
        """0 before the first edition. Cheap, and as fresh as `Generation.revision`."""

    def read(self) -> tuple[int, bytes]:
        """The newest edition, after its number; at first, 0 and no bytes."""

    def publish(self, number: int, value: bytes) -> bool:
        """Store the value whole and durably; False, and no change, if that number or a higher is stored."""


class Store(Protocol):
    """One index: its generations and its editors' rules. Only `create` makes anything on disk or server."""

    @property
    def name(self) -> str:
        """The URL's last part, or the file's stem."""

    @property
    def location(self) -> str:
        """The absolute path or the URL, with no credentials."""

    @property
    def is_remote(self) -> bool:
        """A server holds it, which may have several addresses. Otherwise it is a file."""

    def cluster_id(self) -> str | None:
        """The same under each of a server's addresses. None where it is not known."""

    def live(self) -> Generation | None:
        """The generation in use, or None if there is no index yet. Cheap: it may lag behind another
        process's `promote`, but not once a call has raised `StaleGenerationError`."""

    def generations(self) -> list[Generation]:
        """All, oldest first: replaced but not yet dropped, live, and being filled."""

    def create(self, record: IndexRecord) -> Generation:
        """Make that generation or, if it exists, return it as it is. Generation 1 is live at once."""

    def promote(self, generation: Generation) -> None:
        """Make it live, in one step. On return older generations take no more writes, and their `scan`
        shows all that they took. Safe to repeat."""

    def drop(self, generation: Generation) -> None:
        """Remove a generation that is not live."""

    def rules(self) -> list[Json]:
        """The editors' rules, oldest first. As fresh as `Generation.revision`."""

    def add_rule(self, rule: Json) -> None:
        """Append one, durably. Concurrent calls lose none."""

    def shelf(self, name: str) -> Shelf:
        """The value of that name, such as the index's settings or its tag model."""

    def was_replaced(self) -> bool:
        """Whether another index has taken this one's place since it was opened. Open the address anew."""

    def health(self) -> list[tuple[str, bool, str]]:
        """For `doctor`: each check's name, whether it passed, and what it found."""

    def close(self) -> None: ...
