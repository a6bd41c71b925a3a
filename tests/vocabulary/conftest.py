import json
from importlib.resources import files

import pytest

from gistrank import Index


@pytest.fixture(scope="session")
def articles():
    """The demo's 60 articles, 42 of them with editors' tags."""
    lines = (files("gistrank") / "sample" / "articles.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def portal(location, articles):
    with Index(location, processes=1) as index:
        index.ingest(articles)
        yield index


@pytest.fixture
def local(tmp_path):
    with Index(tmp_path / "local.db", processes=1) as index:
        yield index
