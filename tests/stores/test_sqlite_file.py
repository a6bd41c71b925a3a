"""What happens to the file behind a running service's back."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gistrank import Index
from tests.web.serving import Served


def ids(path):
    with Index(path) as index:
        return sorted(document["id"] for document in index.export())


def test_an_idle_file_is_whole_without_its_log(tmp_path):
    with Index(tmp_path / "s.db") as index:
        index.ingest([{"id": "a", "text": "Owls hunt."}])
        index.delete("a")
        index.ingest([{"id": "b", "text": "Voles hide."}])
        index.vocabulary.block("voles")
        copy = shutil.copy(tmp_path / "s.db", tmp_path / "copy.db")
    assert ids(copy) == ["b"]
    assert len(Index(copy).vocabulary.history()) == 1


def test_the_service_writes_to_the_file_that_is_there(tmp_path, cli):
    path = tmp_path / "s.db"
    long = "Heat pumps save money. " * 500  # so that another process encodes it
    with Served(path, processes=1) as served:
        served.client.put("/documents/old", json={"text": long})
        for way in ("the file", "the file and its log", "a move"):
            built = "new.db" if way == "a move" else "s.db"
            for name in {"the file": ["s.db"], "a move": []}.get(way, ["s.db", "s.db-wal", "s.db-shm"]):
                (tmp_path / name).unlink(missing_ok=True)
            lines = "".join(f'{{"id": "r{n}", "text": "Owls hunt {way}."}}\n' for n in range(len(way)))
            cli("ingest", "-", "--store", built, stdin=lines)
            (tmp_path / built).replace(path)
            for id, text in (("short", "Voles hide."), ("long", long)):
                assert served.client.put(f"/documents/{id}", json={"text": text}).status_code == 201, way
            assert served.client.get("/search?sort=date").json()["total"] == len(way) + 2
            assert len(cli("export", "--store", path).records) == len(way) + 2


@pytest.mark.skipif(sys.platform == "win32", reason="folders have no modes")
def test_an_index_in_a_read_only_folder_is_searched():
    # Root may write anywhere, so it gives that up once the program is loaded.
    script = """if True:
        import os, sys, gistrank
        with gistrank.Index(sys.argv[2]) as warm:
            warm.search("owls"), warm.ingest([])
        if os.geteuid() == 0:
            os.setuid(65534)
        index = gistrank.Index(sys.argv[1])
        print(index.search("owls").total)
        index.delete("a")
    """
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "mount/s.db")
        with Index(path) as index:
            index.ingest([{"id": "a", "text": "Owls hunt."}])
        warm = shutil.copy(path, scratch)
        for folder in (path.parent, path.parent.parent):
            folder.chmod(0o555 if folder == path.parent else 0o755)
        done = subprocess.run([sys.executable, "-c", script, path, warm], capture_output=True, text=True)
        assert done.stdout == "1\n", done.stderr
        assert "StoreError" in done.stderr and "readonly" in done.stderr
        assert os.listdir(path.parent) == ["s.db"]  # noqa: PTH208
