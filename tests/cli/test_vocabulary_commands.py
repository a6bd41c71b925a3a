import csv
import io

from gistrank import Index


def test_an_editor_s_round_trip(cli, tmp_path):
    with Index(tmp_path / "gistrank.db") as index:
        tags = ["cars", "automobiles", "=SUM(A1)", "[bold]spam\x1b[31m"]
        index.ingest({"id": id, "text": "", "tags": tags} for id in "ab")
    listing = cli("vocabulary", "list").stdout
    assert "[bold]spam" in listing and "\x1b" not in listing
    assert cli("vocabulary", "merge", "automobiles", "cars", "--json").records[0]["aliases"] == [
        "automobiles"
    ]
    cli("vocabulary", "block", tags[3])
    assert [tag["label"] for tag in cli("vocabulary", "show", "car", "--json").records[0]["related"]] == [
        "=SUM(A1)"
    ]

    export = cli("vocabulary", "export").stdout
    assert [row[:2] for row in csv.reader(io.StringIO(export))][1:] == [
        ["cars", "automobiles"],
        ["'=SUM(A1)", ""],
    ]
    (tmp_path / "tags.csv").write_text(export)
    cli("vocabulary", "import", "tags.csv", "--only", "--store", "new.db")
    assert (
        cli("vocabulary", "show", "automobile", "--store", "new.db", "--json").records[0]["label"] == "cars"
    )

    assert cli("vocabulary", "undo").stdout.startswith("undid block")
    assert [rule["kind"] for rule in cli("vocabulary", "history", "--json").records] == ["merge"]
    assert "no tag is called 'boats'" in cli("vocabulary", "show", "boats", status=2).stderr
