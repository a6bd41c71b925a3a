"""Counts are true, and a filter is a fence."""

import json
import random
from importlib.resources import files

import pytest

from gistrank.errors import NotFoundError
from gistrank.index import Index

SUBJECTS = {
    "farming": "wheat barley harvest tractor field rain farmer export price",
    "banking": "bank loan interest credit deposit lender rate price market",
    "shipping": "ship port cargo tanker harbour crew export storm market",
}
SECRETS = ("zanzibar", "harvist", "secret")


def documents(rng):
    """A third are copies, identical or with one more word. Only the staff's hold the `SECRETS`."""
    texts = []
    for number in range(150):
        subject = rng.choice(list(SUBJECTS))
        text = " ".join(rng.choices(SUBJECTS[subject].split(), k=30))
        if texts and rng.random() < 0.33:
            text = rng.choice(texts) + rng.choice(["", "", " today"])
        texts.append(text)
        staff = rng.random() < 0.3
        yield {
            "id": f"secret-{number}" if staff else f"open-{number}",
            "title": "Zanzibar harvist" if staff else subject,
            "text": text,
            "acl": "staff" if staff else "public",
            "desk": rng.sample(["North", "South", "East", "Secret" if staff else "West"], rng.randint(1, 2)),
            "views": number,
            "tags": [subject, rng.choice(["Weekly", "Daily"])],
        }


def check_counts(index, query, filters=(), **options):
    """Gives how many of the counts were exact, and how many there were."""
    page = index.search(query, filters=filters, facets=4, facet_by=["desk", "section"], top=0, **options)
    choices = [(tag, f"tags={tag.slug}") for tag in page.facets]
    choices += [(one, f"{key}={one.value}") for key, values in page.facet_by.items() for one in values]
    for facet, choice in choices:
        total = index.search(query, filters=[*filters, choice], top=0, **options).total
        assert total == facet.count if facet.exact else total >= facet.count > 0, (
            query,
            filters,
            options,
            choice,
        )
    return sum(facet.exact for facet, _ in choices), len(choices)


def test_a_facet_s_count_is_the_total_after_choosing_it_and_nothing_shows_from_outside(location):
    rng = random.Random(1)
    queries = [
        "price",
        "export market",
        "harvst",
        "zanzibr",
        "wheat -rain",
        '"bank loan"',
        "cereal crops",
        "tank",
        "",
    ]
    exact = counted = 0
    with Index(location) as index:
        index.ingest(made := list(documents(rng)))
        secret = next(document["id"] for document in made if document["acl"] == "staff")
        index.vocabulary.pin("price", secret, made[-1]["id"])
    for pool in (12, 200):
        with Index(location, pool=pool) as index:
            for query in queries * 2:
                options = {"mode": rng.choice(["hybrid", "lexical", "semantic"])}
                options |= rng.choice([{}, {}, {}, {"diversity": 0}, {"sort": "-views"}, {"fresh": 9}])
                filters = rng.choice([[], ["views>=40"], ["acl=public"]])
                one, of = check_counts(index, query, filters, **options)
                exact, counted = exact + one, counted + of
                fence = {"filters": [*filters, "acl=public"]}
                answers = [
                    index.search(
                        query,
                        **fence,
                        top=200,
                        facets=20,
                        facet_by="desk",
                        show="desk",
                        explain=True,
                        **options,
                    ),
                    index.searcher.suggest(query[:4], **fence),
                    index.related(next(d["id"] for d in made[40:] if d["acl"] == "public"), **fence),
                ]
                shown = json.dumps([answer.to_json() for answer in answers]).lower()
                assert not [word for word in SECRETS if word in shown], (query, options)
            with pytest.raises(NotFoundError):
                index.related(secret, filters="acl=public")
    assert counted > exact > 80


def test_with_too_many_copies_to_read_the_documents_that_have_none_are_still_counted(location):
    rng = random.Random(2)
    words = " ".join(SUBJECTS.values()).split()
    copies = [{"id": f"copy-{n}", "text": "Bank report.", "tags": ["Notices"]} for n in range(450)]
    desks = {"North": ["Loans"], "South": ["Loans", "Credit"], "East": ["Credit"], "West": ["Rates"]}
    others = [
        {"id": f"{desk}-{n}", "text": f"Bank {' '.join(rng.sample(words, 20))}", "desk": desk, "tags": tags}
        for desk, tags in desks.items()
        for n in range(5)
    ]
    with Index(location, keyphrase_method="fast") as index:
        index.ingest(copies + others)
        index.vocabulary.merge("Credit", into="Loans")
        page = index.search("bank", mode="lexical", facets=50, facet_by="desk")
    counts = {tag.label: (tag.count, tag.exact) for tag in page.facets}
    assert [counts[name] for name in ("Loans", "Rates", "Notices")] == [(15, False), (5, False), (1, False)]
    assert {one.value: one.count for one in page.facet_by["desk"]} == dict.fromkeys(desks, 5)


def test_on_the_demo_every_count_is_exact(location):
    with (
        Index(location) as index,
        (files("gistrank") / "sample/articles.jsonl").open(encoding="utf-8") as lines,
    ):
        index.ingest(map(json.loads, lines))
        for query in ("jaguar", "mercury", "heat pump", "electric car battery range", "jagaur"):
            exact, counted = check_counts(index, query)
            assert exact == counted > 0
        meanings = {index.get(hit.id)["section"] for hit in index.search("jaguar", top=5).hits}
        assert len(meanings) >= 3


def test_identical_texts_fold_at_any_depth_and_a_rare_filter_fills_its_page(location):
    texts = [f"Bank report {number % 500}." for number in range(1000)]
    with Index(location, pool=20, keyphrase_method="fast") as index:
        index.ingest({"id": n, "text": text, "rare": n % 101 == 0} for n, text in enumerate(texts))
        for page in (1, 2, 15, 50):
            found = index.search("bank", mode="lexical", page=page)
            assert found.total == 500
            assert [[abs(int(hit.id) - int(copy)) for copy in hit.copies] for hit in found.hits] == [
                [500]
            ] * 10
        assert index.search("bank", mode="lexical", sort="date").total == 1000
        for mode in ("hybrid", "lexical", "semantic"):
            assert len(index.search("bank", mode=mode, filters={"rare": True}).hits) == 10
