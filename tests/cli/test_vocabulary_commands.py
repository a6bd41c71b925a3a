import csv
import io

from gistrank import Index


def test_an_editor_s_round_trip(cli, tmp_path):
    with Index(tmp_path / "gistrank.db") as index:
        tags = ["cars", "automobiles", "=SUM(A1)", "[bold]spam\x1b[31m"]
        index.ingest({"id": id, "text": "", "tags": tags} for id in "ab")
    listing = cli("vocabulary", "list").stdout
    assert "[bold]spam" in listing and "\x1b" not in listing
    assert "\x1b" not in cli("vocabulary", "export").stdout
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


def test_the_demo_s_tags_are_learned_suggested_and_corrected(cli, tmp_path):
    assert "Heat pumps" in cli("demo", "--store", "gistrank.db").stdout
    report = cli("vocabulary", "learn").stdout
    assert "18 house tags from 42 examples" in report and "Precision" in report
    draft = '{"id": "d", "text": "An air source heat pump warms the house."}\n{"id": "bad"}'
    [suggested] = cli("classify", "-", "--json", stdin=draft, status=1).records
    assert (suggested["id"], suggested["tags"][0]["label"]) == ("d", "Heat pumps")
    assert "Public health" not in cli("vocabulary", "dismiss", "walking", "public-health").stdout
    cli("pin", "exercise", "walking")
    assert "exercise: walking" in cli("vocabulary", "history").stdout
