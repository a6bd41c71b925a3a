import json

PUMPS = {"id": 7, "title": "Heat pumps", "text": "A heat pump saves money [b]. Gas boilers burn natural gas."}
LINES = json.dumps(PUMPS) + '\n{"broken\n' + json.dumps({"id": "empty", "text": ""})


def test_tags_prints_a_line_a_document_and_names_the_broken_one(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text(LINES)
    done = cli("tags", "in.jsonl", "--top", 1, "--json", status=1)
    pumps = {"text": "heat pumps", "relevance": 1.0, "aliases": [{"text": "heat pump", "kind": "variant"}]}
    assert done.records == [{"id": "7", "keyphrases": [pumps]}, {"id": "empty", "keyphrases": []}]
    assert "in.jsonl:2" in done.stderr
    assert not (tmp_path / "gistrank.db").exists()


def test_tags_reads_plain_text_and_prints_a_table(cli):
    assert (
        "Ölheizung" in cli("tags", "-", "--lang", "German", "--method", "fast", stdin="Die Ölheizung").stdout
    )


def test_a_wrong_method_is_refused(cli):
    assert "embedrank" in cli("tags", "-", "--method", "best", stdin="tide", status=2).stderr


def test_summarize(cli):
    [record] = cli("summarize", "-", "--top", 1, "--json", stdin=json.dumps(PUMPS)).records
    assert record == {"id": "7", "sentences": ["A heat pump saves money [b]."]}


def test_evaluate_scores_methods_beside_the_baseline(cli, tmp_path):
    rows = [{"text": "Copper wire.", "keyphrases": ["copper wires", "metal"]}, {"text": "No labels."}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = cli("evaluate", "in.jsonl", "--method", "fast", "--json", status=1)
    assert [(row["method"], row["P@10"], row["R@10"]) for row in done.records] == [
        ("fast", 100, 50),
        ("tfidf", 100, 50),
    ]
    assert "in.jsonl:2: it has no labels" in done.stderr
    assert "66.7" in cli("evaluate", "in.jsonl", status=1).stdout
