FILES = {
    "feed.jsonl": '{"_id": 7, "Body": "Tides turn.", "keyphrases": ["sea"]}\nbroken\n{"text": ""}\n',
    "page.html": "<html><nav>Sign in</nav><article><h1>Heat pumps</h1><p>A heat pump is quiet.</article>",
    "guide.md": "---\ntitle: Pooling\ndate: 2024-03-15\n---\n**PgBouncer** reuses server connections.\n",
    "table.csv": "Headline;Text;Tags\nCafés;Coffee beans cost more.;coffee|prices\n",
}


def test_a_folder_of_mixed_files_is_stored_and_its_export_reads_back(cli, tmp_path):
    (tmp_path / "site").mkdir()
    for name, text in FILES.items():
        (tmp_path / "site" / name).write_text(text, encoding="utf-8")
    assert "site/feed.jsonl:2" in cli("ingest", "site", status=1).stderr

    first = cli("export")
    tags = {str(row["id"]): {phrase["text"].lower() for phrase in row["keyphrases"]} for row in first.records}
    assert len(tags) == 5
    assert "pgbouncer" in tags["site/guide.md"]
    assert tags["site/page.html"] in ({"heat pump"}, {"heat pumps"})

    cli("ingest", "-", "--store", "copy.db", stdin=first.stdout)
    second = cli("export", "--store", "copy.db")
    assert sorted(second.stdout.splitlines()) == sorted(first.stdout.splitlines())
