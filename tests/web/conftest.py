import shutil

import pytest

from gistrank.index import Index
from tests.web.serving import Served

TOPICS = {
    "car": ("Jaguar", "electric car", "The Jaguar car maker {} its electric car at the factory in Coventry."),
    "cat": ("Jaguar", "rainforest", "A wild jaguar {} caimans along the rivers of the Amazon rainforest."),
    "pump": ("Heating", "heat pump", "The council {} a heat pump for each school in the district."),
}
DEEDS = {
    "car": [
        "unveiled",
        "recalled and repaired",
        "began to build",
        "cut the price of",
        "tested",
        "redesigned",
    ],
    "cat": ["hunted", "was filmed stalking"],
    "pump": ["ordered", "refused to pay for"],
}
DETAILS = [
    "Dealers expect long queues in spring.",
    "Nobody would comment before Friday's meeting.",
    "Critics called it overdue, and asked about the cost.",
    "A full report is due next year.",
    "Local radio broke the story last night.",
    "Photographs were published this morning.",
]


@pytest.fixture(scope="session")
def portal_file(tmp_path_factory):
    """Mostly Jaguar the car, a little of the animal, and something else."""
    path = tmp_path_factory.mktemp("web") / "portal.db"
    with Index(path) as index:
        report = index.ingest(
            {
                "id": f"{topic}-{number}",
                "title": f"{name} {'car ' * (topic == 'car')}news, part {number + 1}",
                "text": f"{story.format(deed)} {DETAILS[number]}",
                "tags": [tag, topic + "s"],
                "section": topic,
                "published": f"2024-03-{number + 1:02}",
                "url": f"https://example.org/{topic}/{number}",
            }
            for topic, (name, tag, story) in TOPICS.items()
            for number, deed in enumerate(DEEDS[topic])
        )
    assert report.indexed == 10
    return path


@pytest.fixture(scope="session")
def portal(portal_file, tmp_path_factory):
    """A service that tests only read."""
    with Served(shutil.copy(portal_file, tmp_path_factory.mktemp("read"))) as served:
        yield served


@pytest.fixture(scope="session")
def scratch(portal_file, tmp_path_factory):
    """A service that tests write to, each under ids and tags of its own."""
    store = shutil.copy(portal_file, tmp_path_factory.mktemp("write"))
    with Served(store, bulk_indexes="news-*", max_document_bytes=100_000, processes=2) as served:
        yield served


@pytest.fixture(scope="session")
def locked(portal_file, tmp_path_factory):
    store = shutil.copy(portal_file, tmp_path_factory.mktemp("locked"))
    with Served(store, read_key="reader", write_key="wri:ter", allowed_hosts="search.example.org") as served:
        yield served
