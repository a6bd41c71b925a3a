import csv
import gzip
import io
import json
import os
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.errors import InputError
from gistrank.readers.paths import read
from gistrank.readers.settings import ReaderSettings
from gistrank.readers.source import Record
from gistrank.records import Rejection
from tests.readers.files import data, items, summary

ROWS = [{"id": "a", "text": 'Cafés in Zürich, they say, are "dear".'}, {"id": "b", "text": "Two\nlines"}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
TABLE = 'id,text\na,"Cafés in Zürich, they say, are ""dear""."\nb,"Two\nlines"\n'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", LINES),
        ("a.JSONL", "\n" + LINES.replace("}\n", "},\n \n")),
        ("a.json", LINES),
        ("a.json", json.dumps(ROWS)),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
        ("a.txt", LINES),
        ("a.csv", TABLE),
        ("a", TABLE),
        ("a.csv", "Title,Export\n\n" + TABLE + ",\n \nid,text\n"),
        ("a.csv", 'sep=;\nid ;text;\na; "Cafés in Zürich, they say, are ""dear"".";\nb;"Two\nlines";'),
        ("a.tsv", 'id\ttext\na\tCafés in Zürich, they say, are "dear".\nb\t"Two\nlines"'),
    ],
)
def test_records_are_the_same_however_they_were_saved(name, text):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        for line_end in ("\n", "\r\n", "\r"):
            content = text.replace("\n", line_end).encode(encoding)
            assert data(name, content) == data(f"{name}.gz", gzip.compress(content)) == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Cafés in Zürich don’t take £5 notes."),
        ("cp1251", "Тепловые насосы экономят деньги зимой."),
        ("gb18030", "热泵在冬天可以节省很多电费，安装人员这样说。"),
        ("utf-8", "é"),
        ("utf-8", "56 ℃, 46 µm, 39 ㎡ 👨‍🎨"),
    ],
)
def test_usual_encodings_are_read(encoding, text):
    assert data("a.txt", text.encode(encoding)) == [{"id": "a.txt", "text": text}]
    assert data("a.csv", f'id,text\n1,"{text}"\n'.encode(encoding)) == [{"id": "1", "text": text}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_large_table_is_not_judged_by_a_cut_character_or_its_ascii_start(encoding):
    for filler in ("тепло " * 999, "heat " * 999):
        content = "id,text\n" + f"1,{filler}\n" * 250 + "2,café\n"
        assert data("a.csv", content.encode(encoding))[-1] == {"id": "2", "text": "café"}


def test_an_encoding_can_be_given():
    assert data(
        "a.jsonl", '{"text": "Łódź"}'.encode("cp1250"), settings=ReaderSettings(encoding="cp1250")
    ) == [{"text": "Łódź"}]
    with pytest.raises(InputError, match="GISTRANK_ENCODING"):
        ReaderSettings.load(encoding="klingon")


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (b'{"id": "x", "text": "cut', "not valid JSON"),
        (b"[1, 2]", "must be a JSON object"),
        (b'{"text": "caf\xe9"}', "0xe9"),
        (b'{"a":' * 5000, "nested too deep"),
        (b'{"a": ' + b"1" * 5000 + b"}", "digits"),
    ],
    ids=range(5),
)
def test_a_broken_line_is_named_and_the_rest_is_read(broken, cause):
    found = items("a.jsonl", broken + b"\n" + LINES.encode() + broken)
    assert summary(found) == ["! a.jsonl:1", "a", "b", "! a.jsonl:4"]
    assert cause in found[0].cause


def test_a_broken_element_of_an_array_is_named_and_the_rest_is_read():
    found = items("a.json", '[\n{"id": "a"},\n{"id": oops},\n7,\n{"id": "b"},\n]')
    assert summary(found) == ["a", "! a.json:3", "! a.json:4", "b"]
    assert summary(items("a.json", '[{"id": "a"},')) == ["a", "! a.json"]


def test_a_broken_row_is_named_and_the_rest_is_read():
    table = 'id,text\n1,"never closed\n2,"Cheap" heat\n3,one,too many\nTotal\n4,"fine, too"\n'
    found = items("a.csv", table)
    assert summary(found) == ["! a.csv:2", "2", "! a.csv:4", "! a.csv:5", "4"]
    assert found[1].data["text"] == '"Cheap" heat'


def test_no_column_is_lost():
    assert data("a.csv", "text,note,note,\na,b,c,d") == [
        {"text": "a", "note": "b", "note_3": "c", "column_4": "d"}
    ]


@pytest.mark.parametrize(
    ("name", "start", "unit", "end"),
    [
        ("a.jsonl", '{"id": "x", "text": "', "tide ", '"}\n{"id": "b"}'),
        ("a.json", '[{"id": "x", "text": "', "tide ", '"},{"id": "b"}]'),
        ("a.csv", 'id,text\nx,"', "tide ", '"\nb,fine'),
        ("a.csv", 'id,text\nx,"', "tide, " * 20 + "\n", '"\nb,fine'),
    ],
    ids=range(4),
)
def test_an_oversized_record_fails_alone_and_is_never_held(name, start, unit, end):
    Path(name).write_text(start + unit * (20_000_000 // len(unit)) + end)
    tracemalloc.start()
    refused, kept = read([name], settings=ReaderSettings(max_document_bytes=10_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "GISTRANK_MAX_DOCUMENT_BYTES" in refused.cause
    assert kept.data["id"] == "b"
    assert peak < 15_000_000


def test_an_oversized_or_cut_gzip_file_is_named():
    assert "over the limit" in items("a.txt.gz", gzip.compress(b"tide\n" * 2_000_000))[0].cause
    *kept, last = items("a.jsonl.gz", gzip.compress(LINES.encode())[:-6])
    assert (summary(kept), "cut short" in last.cause) == (["a", "b"], True)


def test_a_folder_is_walked_in_order_and_what_cannot_be_read_is_named():
    for name in ("b.txt", "a/z.md", ".hidden.txt", ".git/config", "logo.png", "empty.txt"):
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text("" if "empty" in name else "tide")
    Path("site/c.txt").write_bytes(bytes(range(256)) * 4)
    Path("site/a/up").symlink_to("..")
    Path("site/d.txt").symlink_to("gone")
    os.mkfifo("site/pipe")
    found = list(read(["./site/", "absent.csv"]))
    assert summary(found) == [
        *("site/a/z.md", "site/b.txt", "! site/c.txt", "! site/d.txt", "site/empty.txt"),
        *("! site/logo.png", "! site/pipe", "! absent.csv"),
    ]
    assert "binary" in found[2].cause
    assert "No such file" in found[-1].cause


@pytest.mark.timeout(20)
@pytest.mark.parametrize(("head", "line"), [(b"", b'{"id": "a", "text": "b"}\n'), (b"id,text\n", b"a,b\n")])
def test_each_line_of_a_pipe_comes_as_it_arrives(monkeypatch, head, line):
    outlet, inlet = os.pipe()
    with os.fdopen(outlet) as stdin, os.fdopen(inlet, "wb", buffering=0) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        pipe.write(head)
        found = read(["-"])
        for _ in range(3):
            pipe.write(line)
            assert next(found).data == {"id": "a", "text": "b"}


@pytest.mark.parametrize(
    "text", ["Heat pumps.\nTitle, again.", "[1] A note", "{{name}} wrote", 'Send this:\n{"a": 1}']
)
def test_plain_text_on_standard_input_is_one_document(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(text.encode())))
    assert list(read(["-"])) == [Record("<stdin>", {"text": text}, "page")]


def test_front_matter_is_metadata_and_the_path_is_the_id():
    assert data("a.md", "---\r\ntitle: Tides\r\nid: intro\r\nversion: 1.2\r\ntags: [sea]\r\n---\r\nEbb.") == [
        {"id": "a.md", "title": "Tides", "given_id": "intro", "given_version": 1.2, "tags": ["sea"]}
        | {"text": "Ebb.", "format": "markdown"}
    ]
    assert data("a.md", '+++\ntitle = "Tides"\n+++\nEbb.')[0]["title"] == "Tides"
    for broken in ("title: a: b", "a: &a [1]\nb: [*a, *a]"):
        assert "front matter" in data("a.md", f"---\n{broken}\n---\nEbb.")[0].cause


def test_a_page_gives_its_address_and_date():
    head = '<link rel=canonical href="https://example.org/a"><meta name=date content=2024-03-01>'
    (page,) = data("a.html", f"<html><head>{head}</head><p>Ebb.")
    assert (page["url"], page["date"], page["format"]) == ("https://example.org/a", "2024-03-01", "html")


def test_fields_map_the_users_names_and_lose_nothing(caplog):
    assert data("a.csv", "SKU;Story\n1;Ebb", id="sku", text="story") == [{"id": "1", "text": "Ebb"}]
    assert data("a.jsonl", '{"text": {"html": "Ebb"}}', text="text.html", id="sku") == [
        {"text": "Ebb", "given_text": {"html": "Ebb"}}
    ]
    assert "no record of a.jsonl has sku" in caplog.text
    assert "--field text=COLUMN" in data("a.csv", "SKU;Story\n1;Ebb")[0].cause
    with pytest.raises(InputError, match="no field is named 'story'"):
        read(["a.csv"], {"story": "text"})


@pytest.mark.parametrize(("order", "expected"), [("day", "2024-02-01 10:30"), ("month", "2024-01-02 10:30")])
def test_the_order_of_dates_can_be_given(order, expected):
    assert (
        data("a.csv", "text,Date\nEbb,1/2/2024 10:30", settings=ReaderSettings(date_order=order))[0]["Date"]
        == expected
    )


TEXTS = st.text(st.sampled_from('ab é水\\"[]{},;\n\t\u2028'), max_size=20).map(str.strip)


@given(st.lists(st.fixed_dictionaries({"id": st.just("x"), "text": TEXTS}), min_size=1, max_size=4))
def test_what_is_written_is_read_back(rows):
    table = io.StringIO()
    csv.writer(table).writerows([["id", "text"], *((row["id"], row["text"]) for row in rows)])
    assert data("a.csv", table.getvalue()) == rows
    assert data("a.json", json.dumps(rows, indent=1)) == rows
    assert data("a.jsonl", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)) == rows


@given(st.sampled_from(["", "id,text\n", "[{", "\x1f\x8b", "\xff\xfe", "---\na: "]), st.binary(max_size=40))
def test_any_bytes_give_records_or_rejections(start, rest):
    for name in ("a.csv", "a.json", "a.jsonl", "a.md", "a.html", "a"):
        assert all(
            isinstance(item, Record | Rejection) for item in items(name, start.encode("latin-1") + rest)
        )
