from gistrank import Index


def test_workers_apply_a_queued_sync_and_the_next_finds_nothing_to_do(cli, queue, start_worker, tmp_path):
    (site := tmp_path / "site").mkdir()
    for name, text in {"a.md": "Owls hunt.", "b.md": "Bread rises."}.items():
        (site / name).write_text(text)
    queue.index.sync(site)
    (site / "a.md").rename(site / "owls.md")
    start_worker(queue)
    settings = queue.index.settings
    done = cli("sync", "site", "--queue", "--wait", "--store", settings.store, "--broker", settings.broker)
    assert done.stdout == "1 new, 0 changed, 1 unchanged, 1 removed\n1 indexed, 1 deleted\n"
    with Index(settings.store) as index:
        assert sorted(page["id"] for page in index.export()) == ["site/b.md", "site/owls.md"]
        assert index.sync(site).unchanged == 2
