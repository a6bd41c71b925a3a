import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from gistrank import Index
from gistrank.errors import InputError
from gistrank.ingest.pipeline import Enricher
from gistrank.readers.addresses import with_address
from gistrank.readers.paths import Files

SUBJECTS = "heat pump,solar panel,wind farm,port strike,coffee harvest,rail tunnel,water tariff".split(",")
BROKEN = "---\ntitle: a: b\n---\n"
KILLED = """
import os, sys, gistrank, gistrank.ingest.batching as batching
batching.BATCH_DOCUMENTS = 1
gistrank.Index(sys.argv[1], processes=1).sync("site", force=True, progress=lambda _: os.kill(os.getpid(), 9))
"""


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(**{"a.md": "Owls hunt at night.", "b.md": "Bread rises.", "guide/c.md": "Leek soup is cheap."})


@pytest.fixture
def index():
    with Index("portal.db", processes=1) as index:
        yield index


@pytest.fixture
def encoded(monkeypatch):
    """The ids of the documents that are enriched."""
    ids, enrich = [], Enricher.enrich

    def watched(self, documents):
        ids.extend(document.id for document in documents)
        return enrich(self, documents)

    monkeypatch.setattr(Enricher, "enrich", watched)
    return ids


def write(**files):
    for name, text in files.items():
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text(text)


def tally(report):
    return report.new, report.changed, report.unchanged, report.removed


def ids(index):
    return sorted(str(document["id"]) for document in index.export())


def pages(index):
    return {page["id"]: (page["text"], page["keyphrases"]) for page in index.export()}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def feed(*names):
    items = "".join(f"<item><guid>{name}</guid><title>{name}</title></item>" for name in names)
    return f"<rss><channel>{items}</channel></rss>"


def test_after_twenty_nights_of_changes_the_index_is_one_built_afresh(location, encoded):
    chance, kills = random.Random(3), 0

    def text():
        return "The {} made the {} dearer, and the {} was late.".format(*chance.sample(SUBJECTS, 3))

    write(**{f"old/{number}.md": text() for number in range(7)})
    with Index(location, processes=1) as index:
        index.sync("site")
        for night in range(20):
            for turn, change in enumerate(chance.choices(["edit", "add", "move", "delete", "break"], k=4)):
                file, new = chance.choice(sorted(Path("site").rglob("*.md"))), Path(f"site/{night}-{turn}.md")
                if change == "move":
                    file.rename(new)
                elif change == "delete":
                    file.unlink()
                else:
                    (new if change == "add" else file).write_text(BROKEN if change == "break" else text())
            if night % 7 == 3:
                write(**{f"late/{night}.md": text()})
                kills += (
                    subprocess.run([sys.executable, "-c", KILLED, location]).returncode == -signal.SIGKILL
                )
                continue
            before = pages(index)
            foreseen = index.sync("site", dry_run=True, force=True)
            assert pages(index) == before
            assert index.sync("site", force=True) == foreseen
            with Index(f"fresh-{night}.db", processes=1) as fresh:
                broken = {rejection.origin for rejection in fresh.sync("site").rejected}
                assert pages(index) == pages(fresh) | {id_: before[id_] for id_ in broken & before.keys()}
            encoded.clear()
            again = index.sync("site")
            assert (again.new, again.changed, again.removed, encoded) == (0, 0, 0, [])
    assert kills == 3


def test_a_source_is_the_same_however_its_folder_is_spelt(index, monkeypatch):
    index.sync("site")
    Path("link").symlink_to("site")
    monkeypatch.setattr(Files, "read", None)  # nor is an unchanged page parsed
    for spelling in ("./site/", Path("site").resolve(), "link", "site/guide/.."):
        assert tally(index.sync(spelling)) == (0, 0, 3, 0)
    assert ids(index) == ["site/a.md", "site/b.md", "site/guide/c.md"]


def test_a_renamed_page_and_a_new_address_are_not_encoded_again(index, encoded):
    index.sync("site")
    Path("site/a.md").rename("site/guide/owls.md")
    encoded.clear()
    assert tally(index.sync("site", base_url="https://example.org/docs")) == (1, 2, 0, 1)
    assert (index.search("owls").hits[0].url, encoded) == ("https://example.org/docs/guide/owls/", [])


def test_other_settings_enrich_unchanged_pages_again(index):
    write(**{"a.md": "The heat pump made the solar panel dearer, and the wind farm was late."})
    index.sync("site")
    with Index("portal.db", keyphrase_count=1, processes=1) as other:
        other.sync("site")
        assert len(other.get("site/a.md")["keyphrases"]) == 1


def test_over_half_is_removed_only_by_force_and_a_missing_folder_removes_nothing(index):
    index.sync("site")
    Path("site").rename("elsewhere")
    report = index.sync("site", force=True)
    assert (report.kept, report.removed, "No such file" in report.rejected[0].cause) == (3, 0, True)
    write(**{"a.md": "Changed."})
    with pytest.raises(InputError, match=r"remove 2 of the 3 .* --force"):
        index.sync("site")
    assert index.get("site/a.md")["text"] == "Owls hunt at night."
    assert tally(index.sync("site", force=True)) == (0, 1, 0, 2)


def test_records_keep_their_ids_and_a_broken_line_removes_none(index):
    one, two, three = ({"id": number, "text": f"Story {number}."} for number in (1, 2, 3))
    write(**{"news.jsonl": lines(one, two | {"version": 5}, three)})
    index.sync("site")
    write(**{"news.jsonl": lines(one) + "{broken\n"})
    assert index.sync("site").kept == 2
    write(**{"news.jsonl": lines(three | {"tags": 7}), "moved.jsonl": lines(one)})
    report = index.sync("site")
    assert (tally(report), report.kept, ids(index)[:3]) == ((0, 0, 4, 1), 1, ["1", "3", "site/a.md"])


def test_no_record_silently_takes_anothers_id(index):
    index.ingest([{"id": "by hand", "text": "Left alone."}])
    write(**{"a.csv": "id,text\n1,Owls.", "b.csv": "id,text\n1,Bread."})
    assert "also at site/a.csv:2" in index.sync("site").rejected[0].cause
    assert "belongs to the source 'site'" in index.sync("site/b.csv").rejected[0].cause
    assert (index.get(1)["text"], "by hand" in ids(index)) == ("Owls.", True)
    assert tally(index.sync("site/b.csv", force=True)) == (0, 1, 0, 0)


def test_an_item_that_aged_out_stays_as_long_as_its_feed(index):
    write(**{"feed.xml": feed("x", "y")})
    index.sync("site")
    write(**{"feed.xml": feed("y", "z")})
    assert index.sync("site").kept == 1
    Path("site/feed.xml").rename("site/rss.xml")
    index.sync("site")
    write(**{"rss.xml": feed()})
    assert (index.sync("site").kept, ids(index)[3:]) == (3, ["x", "y", "z"])
    Path("site/rss.xml").unlink()
    assert index.sync("site").removed == 3


def test_drafts_redirects_and_other_files_are_skipped_and_excluded_ones_go(index):
    index.sync("site")
    write(**{"a.md": "---\ndraft: true\n---\nOwls.", "logo.png": "", "sitemap.xml": "<urlset/>"})
    write(**{"old.html": '<meta http-equiv="refresh" content="0; url=/b/">', "_drafts/d.md": "Soon."})
    write(**{"robots.txt": "Allow: /", "search_index.json": '{"docs": []}'})
    report = index.sync("site", exclude=["guide/"], force=True)
    assert (len(report.skipped), report.rejected, ids(index)) == (7, [], ["site/b.md"])


@pytest.mark.parametrize(
    ("path", "fields", "address"),
    [
        ("a b/é#.pdf", {}, "/docs/a%20b/%C3%A9%23.pdf"),
        ("a/index.html", {"format": "html", "url": "https://staging.example/a/"}, "/docs/a/"),
        ("_index.md", {}, "/docs/"),
        ("a/b.mdx", {"slug": "c"}, "/docs/a/c/"),
        ("a/b.md", {"slug": "/c"}, "/docs/c"),
        ("_posts/2024-03-15-loft.md", {}, "/docs/2024/03/15/loft.html"),
        ("a.md", {"url": "/about/"}, "/docs/about/"),
        (None, {"url": "/docs/7"}, "/docs/7"),
        (None, {"url": "https://example.org/7"}, "https://example.org/7"),
        (None, {}, None),
    ],
)
def test_a_page_has_the_address_that_its_generator_gives_it(path, fields, address):
    assert with_address(fields, "/docs/", path).get("url") == address


def test_delete_by_filter_takes_all_that_pass_and_no_others(location, monkeypatch):
    monkeypatch.setattr("gistrank.ingest.removal.MAX_DEPTH", 2)  # as with more than a search can list
    with Index(location, processes=1) as index:
        desks = ["sport", "news", "sport", "sport", "news"]
        index.ingest({"id": n, "text": "Goal.", "desk": desk, "version": 3} for n, desk in enumerate(desks))
        for nothing in ({}, []):
            with pytest.raises(InputError, match="needs ids or a filter"):
                index.delete(filters=nothing)
        assert index.delete(filters={"desk": "sport"}).deleted == 3
        assert ids(index) == ["1", "4"]


def test_the_commands_tell_what_they_do(cli):
    write(**{"d.md": BROKEN, "logo.png": "", "e.md": "---\ndesk: sport\n---\nGoal."})
    foreseen = cli("sync", "site", "--dry-run", status=1)
    assert not Path("gistrank.db").exists()
    done = cli("sync", "site", status=1)
    assert (
        done.stdout == foreseen.stdout == "4 new, 0 changed, 0 unchanged, 0 removed, 1 rejected, 1 skipped\n"
    )
    assert "site/d.md: the front matter" in done.stderr
    assert "would delete site/e.md" in cli("delete", "--filter", "desk=sport", "--dry-run").stderr
    assert cli("delete", "--filter", "desk=sport").stdout == "1 deleted\n"
