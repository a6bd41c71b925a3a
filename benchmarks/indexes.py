"""Indexes of the evaluation sets, for the ranking benchmarks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import harness
from gistrank.index import Index
from gistrank.stores.protocol import NO_FILTERS


def arguments(description: str | None):
    parser = harness.arguments(description)
    parser.add_argument("--work", type=Path, help="a folder in which built indexes are kept for the next run")
    return parser


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = kept or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def open_built(path: Path, corpus: Path) -> Index:
    """An index that holds all of the corpus is used as it is; delete it to enrich again."""
    index, documents = Index(path), harness.read_jsonl(corpus)
    if index.create().match(None, NO_FILTERS, 0).total < len(documents):
        index.ingest(documents)
    return index
