"""Queries, judgments and runs, in the forms that TREC's and BEIR's tools use."""

import csv
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from gistrank.documents import plain_name
from gistrank.errors import InputError
from gistrank.evaluation.lines import read_lines
from gistrank.evaluation.measures import Judgments
from gistrank.readers.paths import read
from gistrank.records import Rejection

_ID_NAMES = ("id", "_id", "qid", "query_id")
_TEXT_NAMES = ("text", "query", "title")
_GRADE = re.compile(r"[-+]?\d{1,9}(?:\.0*)?")


def read_queries(path: Path) -> dict[str, str]:
    """Id -> text, from any file of records with an `id` and a `text` or `query`."""
    queries = {}
    for record in read([str(path)]):
        if isinstance(record, Rejection):
            raise InputError(f"{record.origin}: {record.cause}")
        fields = {plain_name(name): value for name, value in record.data.items()}
        id, text = (
            next((fields[n] for n in names if n in fields), None) for names in (_ID_NAMES, _TEXT_NAMES)
        )
        if not isinstance(id, str | int) or not isinstance(text, str | int | float):
            raise InputError(f"{record.origin}: a query needs an id and a text")
        if str(id) in queries:
            raise InputError(f"{record.origin}: an earlier query has the id {id!r} too")
        queries[str(id)] = str(text)
    return queries


def read_qrels(path: Path) -> dict[str, Judgments]:
    """Lines of `QUERY SUBTOPIC DOCUMENT GRADE`, or `QUERY DOCUMENT GRADE`; a header is allowed.

    Plain TREC files have one constant in the second column, and so no subtopics.
    """
    grades: dict[str, dict[str, int]] = {}
    subtopics: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    second_column = set()
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip(" \t,;")]
    for number, line in lines:
        cells = _cells(line)
        if len(cells) not in (3, 4) or not _GRADE.fullmatch(cells[-1]):
            if number == lines[0][0] and len(cells) in (3, 4) and not any(map(str.isdigit, line)):
                continue
            raise InputError(f"{path}:{number}: expected QUERY 0 DOCUMENT GRADE, not {line!r:.80}")
        query, document, grade = cells[0], cells[-2], int(float(cells[-1]))
        judged = grades.setdefault(query, {})
        if grade > 0:
            judged[document] = max(grade, judged.get(document, 0))
            second_column.add(subtopic := cells[1] if len(cells) == 4 else "0")
            subtopics[query][document].add(subtopic)
    if len(second_column) < 2:
        subtopics.clear()
    return {
        query: Judgments(judged, {id: frozenset(found) for id, found in subtopics[query].items()})
        for query, judged in grades.items()
    }


def write_run(path: Path, name: str, run: Mapping[str, Sequence[str]]) -> None:
    """The tools sort by score, so the score is made from the rank."""
    with path.open("w", encoding="utf-8") as stream:
        for query, ids in run.items():
            for rank, id in enumerate(ids, 1):
                stream.write(f"{_word(query)} Q0 {_word(id)} {rank} {len(ids) + 1 - rank} {_word(name)}\n")


def _cells(line: str) -> list[str]:
    """Tabs, commas or semicolons let an id hold spaces."""
    for separator in "\t,;":
        cells = next(csv.reader([line], delimiter=separator))
        if len(cells) in (3, 4) and _GRADE.fullmatch(cells[-1].strip()):
            return [cell.strip() for cell in cells]
    return line.split() if len(line.split()) in (3, 4) else re.split("[,;]", line)


def _word(text: str) -> str:
    return re.sub(r"\s", lambda found: quote(found[0]), text)
