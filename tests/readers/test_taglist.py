import io

import pytest

from gistrank.errors import InputError
from gistrank.readers.taglist import read_tag_list
from gistrank.text.spreadsheet import write_rows


@pytest.fixture
def tags(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "tags.csv").write_bytes(text.encode(encoding))
        return read_tag_list(tmp_path / "tags.csv")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "label,aliases\ncafé,coffee shop|coffee bar\nC++,\n",
        'Ours;\r\n\r\nSlug;Aliases ;TAG;Count\r\ncafe;"coffee shop; coffee bar";café;3\r\n;;;\r\ncpp;;C++;1',
        'term\tsynonyms\ncafé\t"coffee shop, coffee bar"\nC++',
        "Name,Alias 1,\ncafé,coffee shop,coffee bar\nC++",
        "café, coffee shop; coffee bar\n\nC++\n",
        "café;coffee shop;coffee bar\nC++\n",
    ],
)
def test_a_list_is_the_same_however_it_was_saved(tags, text, encoding):
    assert tags(text, encoding) == [["café", "coffee shop", "coffee bar"], ["C++"]]


def test_a_bare_list_keeps_every_label(tags):
    assert tags("tide\nname\nebb") == [["tide"], ["name"], ["ebb"]]
    assert tags("") == []


def test_guarded_cells_come_back_as_they_were(tags):
    stream = io.StringIO()
    write_rows(stream, [["label", "aliases", "slug"], ["=1, 2", "+plus|-minus", "a"], ["b", "c, d", "b"]])
    assert tags(stream.getvalue()) == [["=1, 2", "+plus", "-minus"], ["b", "c, d"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,aliases\n,ebb", "csv:2: the row has no label"),
        ('tide\n"ebb,\n', "csv:2: a double"),
        ("\1" * 99, "csv: is a binary"),
    ],
)
def test_a_fault_names_its_place(tags, text, message):
    with pytest.raises(InputError, match=message):
        tags(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: cannot be read"):
        read_tag_list(tmp_path / "absent.csv")
