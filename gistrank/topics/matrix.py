"""The relevance of every phrase to every document."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np
from scipy import sparse

from gistrank.documents import parse
from gistrank.ranking.column import GAP, PROSE, Column
from gistrank.ranking.lexical import own_statistics, total_of
from gistrank.ranking.query import Query, phrases_of
from gistrank.ranking.scorers.protocol import Scorer
from gistrank.records import Enrichment, Entry
from gistrank.text.spreadsheet import write_rows
from gistrank.text.tagkeys import tag_key

# Characters scored in one step: enough to hide NumPy's cost a call, and a bound on the working memory.
CHUNK = 4_000_000


@dataclass(frozen=True, slots=True)
class Matrix:
    phrases: Sequence[str]
    ids: Sequence[str]
    titles: Sequence[str]
    scores: sparse.csr_array  # a row a phrase, a column a document

    def row(self, number: int) -> tuple[list[int], list[float]]:
        """The documents in which a phrase scores, and its scores there to six digits."""
        start, stop = self.scores.indptr[number : number + 2]
        values = self.scores.data[start:stop].astype(float)
        scale = 10 ** (5 - np.floor(np.log10(np.abs(values))))
        return self.scores.indices[start:stop].tolist(), (np.round(values * scale) / scale).tolist()

    def holders(self, threshold: float) -> sparse.csr_array:
        """1 where a score is above 0 and at least `threshold`."""
        return (self.scores >= max(threshold, 1e-30)).astype(np.float32)

    def write_csv(self, stream: TextIO) -> None:
        def cells(number: int) -> list[object]:
            row: list[object] = [0] * len(self.ids)
            for column, score in zip(*self.row(number), strict=True):
                row[column] = score
            return [self.phrases[number], *row]

        write_rows(stream, [["phrase", *self.ids]])
        write_rows(stream, map(cells, range(len(self.phrases))))

    def write_npz(self, path: Path) -> None:
        """`scipy.sparse.load_npz` reads the scores, and `numpy.load` the `phrases` and `ids` beside them."""
        scores = self.scores
        arrays = {
            "data": scores.data,
            "indices": scores.indices,
            "indptr": scores.indptr,
            "shape": scores.shape,
        }
        with path.open("wb") as stream:
            np.savez(stream, format=b"csr", phrases=self.phrases, ids=self.ids, **arrays)


def scored_matrix(entries: Iterable[Entry], phrases: Sequence[str], scorer: Scorer) -> Matrix:
    """A document is its title and text together, and the statistics are those of all the `entries`."""
    ids, titles, columns = [], [], []
    for chunk in _chunks(entries):
        ids += [id for id, _ in chunk]
        titles += [found.title for _, found in chunk]
        tokens = [GAP.join(found.tokens.get(name, "") for name in PROSE) for _, found in chunk]
        texts = [f"{found.title}\n{found.text}" for _, found in chunk]
        columns.append(Column(tokens, texts, [found.lang for _, found in chunk]))
    # A phrase is analysed in each document's own language.
    queries = {
        lang: [Query(phrase, phrases_of(phrase, [lang])) for phrase in phrases]
        for lang in {column.langs[0] for column in columns}
    }
    holders = np.zeros(len(phrases), int)
    for column in columns:
        for number, query in enumerate(queries[column.langs[0]]):
            holders[number] += sum(np.count_nonzero(column.frequencies(phrase)) for phrase in query.phrases)
    whole = own_statistics(columns, ())
    blocks = [sparse.csr_array((len(phrases), 0), dtype=np.float32)]
    while columns:
        column = columns.pop(0)  # lets go of all that was built for the one before
        block = np.zeros((len(phrases), len(column)), np.float32)
        for number, query in enumerate(queries[column.langs[0]]):
            known = replace(
                whole, frequencies=dict.fromkeys(map(" ".join, query.phrases), int(holders[number]))
            )
            block[number] = total_of(list(scorer.score(query, column, known)), len(column))
        blocks.append(sparse.csr_array(block))
    return Matrix(phrases, ids, titles, sparse.hstack(blocks, format="csr"))


def tag_matrix(entries: Iterable[Entry], phrases: Sequence[str] | None, most: int) -> Matrix:
    """1 where the document's editors gave that tag. With no `phrases`, their `most` commonest tags."""
    ids: list[str] = []
    titles, langs = [], set()
    holders: dict[str, set[int]] = {}
    labels: dict[str, Counter[str]] = {}
    for entry in entries:
        if entry.write.source and (found := entry.enrichment):
            for label in parse(entry.write.source).tags:
                holders.setdefault(key := tag_key(label, found.lang), set()).add(len(ids))
                labels.setdefault(key, Counter())[label] += 1
            ids.append(entry.write.id)
            titles.append(found.title)
            langs.add(found.lang)
    if phrases is None:
        keys = sorted(holders, key=lambda key: (-len(holders[key]), key))[:most]
        phrases, rows = [labels[key].most_common(1)[0][0] for key in keys], [holders[key] for key in keys]
    else:
        rows = [{n for lang in langs for n in holders.get(tag_key(phrase, lang), ())} for phrase in phrases]
    columns = np.array([number for row in rows for number in sorted(row)], np.int64)
    parts = (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)]))
    return Matrix(phrases, ids, titles, sparse.csr_array(parts, shape=(len(rows), len(ids))))


def _chunks(entries: Iterable[Entry]) -> Iterator[list[tuple[str, Enrichment]]]:
    """Each of one language."""
    chunks: dict[str, list[tuple[str, Enrichment]]] = {}
    sizes: Counter[str] = Counter()
    for entry in entries:
        if found := entry.enrichment:
            chunks.setdefault(found.lang, []).append((entry.write.id, found))
            sizes[found.lang] += len(found.title) + len(found.text) + 200  # an empty document costs too
            if sizes[found.lang] >= CHUNK:
                sizes[found.lang] = 0
                yield chunks.pop(found.lang)
    yield from chunks.values()
