"""No row of a table is lost to a guess about its header or its quotes."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.files import data

CELLS = [
    "Owls hunt.",
    "Description",
    "link",
    "title",
    "An author, title, date, link",
    "a; title; id",
    "x\nid,text",
]


@given(
    st.sampled_from(
        [["kind", "text"], ["text", "kind"], ["id", "text"], ["text"], ["title", "kind", "note"]]
    ),
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_a_row_that_names_fields_is_data_like_any_other(header, rows, separator):
    rows = [row[: len(header)] for row in rows]
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    assert data("a.csv", table.getvalue()) == [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("header", ["kind,text", "title,kind", "description,kind"])
def test_a_later_row_does_not_become_the_header(header):
    assert len(data("a.csv", f"{header}\nvideo,Owls hunt.\nvideo,\nlink,Description\naudio,Leek soup.")) == 4


def test_a_table_whose_header_is_unknown_is_refused_whole():
    (refused,) = data("a.csv", "kind,story\nvideo,Owls hunt.\nlink,Description\naudio,Leek soup.")
    assert "--field text=COLUMN" in refused.cause


@pytest.mark.parametrize("above", ["Sales 2024", "Title", "Title;Sales", "Title;Sales\nDate;today\n;"])
def test_lines_above_the_header_are_skipped_with_a_word(above, caplog):
    assert data("a.csv", f"{above}\nid;text\n1;Ebb") == [{"id": "1", "text": "Ebb"}]
    assert "was taken for the header" in caplog.text


@pytest.mark.parametrize(
    "rows",
    [
        [["1", '"Owls hunt', "x"], ["2", "Bread rises", "y"], ["3", 'A pipe of 12"', "z"]],
        [["1", "x", '"Owls'], ["2", "y", 'hunt"']],
        [["1", '"Owls', 'hunt"'], ["2", "Bread", "y"]],
    ],
)
def test_stray_quotes_join_no_rows_or_cells_of_a_tsv(rows):
    table = "\n".join(map("\t".join, [["id", "text", "note"], *rows]))
    assert [list(record.values()) for record in data("a.tsv", table)] == rows


def test_only_a_stray_byte_suffers(caplog):
    table = "id,text\n1,Café in Zürich\n2,It".encode() + b"\x92" + "s naïve\n3,Тепло\n".encode()
    assert [row["text"] for row in data("a.csv", table)] == ["Café in Zürich", "It’s naïve", "Тепло"]
    assert "stray bytes" in caplog.text


def test_a_row_in_another_encoding_is_refused_alone():
    table = "id,text\n1,Тепловые насосы\n2,".encode() + "Тепло".encode("cp1251")
    kept, refused = data("a.csv", table)
    assert (kept["text"], refused.origin) == ("Тепловые насосы", "a.csv:3")
