"""The tag model, on the demo's articles."""

import io
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from gistrank import Index
from gistrank.errors import InputError, NotFoundError
from gistrank.ingest.parallel import Pool

DRAFT = {
    "title": "A new boiler?",
    "text": "An air source heat pump warms the house with less gas. Grants help.",
}


def tags(index, id):
    return {tag["label"]: tag["origin"] for tag in index.get(id)["portal_tags"]}


def everything(index):
    return {document["id"]: document["portal_tags"] for document in index.export()}


def tagged(index, name):
    return {hit.id for hit in index.search("", tags=[name], sort="date", top=100).hits}


def untagged(articles):
    return [{key: value for key, value in article.items() if key != "tags"} for article in articles]


def models(index):
    """How many documents each model has tagged."""
    return index.generation.facet("tag_model", prefixes=["model "])


def test_an_ingest_alone_teaches_house_tags_and_discovers_others(portal):
    assert tags(portal, "jaguar-swimming")["Big cats"] == "learned"
    assert tags(portal, "python-gil").items() >= {"Programming": "learned", "Python": "discovered"}.items()
    own = tags(portal, "jaguar-camera-traps")
    assert own["Conservation"] == "editor" and "Big cats" not in own
    assert {"jaguar-range", "jaguar-swimming"} <= tagged(portal, "big-cat")
    assert "jaguar-le-mans" not in tagged(portal, "big-cat")
    assert list(models(portal).values()) == [60]

    suggested = portal.classify(DRAFT)
    assert (suggested[0].label, suggested[0].slug, suggested[0].origin) == (
        "Heat pumps",
        "heat-pump",
        "learned",
    )
    assert [tag.confidence for tag in suggested] == sorted((t.confidence for t in suggested), reverse=True)
    assert "Heat pumps" in [tag.label for tag in portal.classify(DRAFT | {"tags": ["Homes"]})]
    assert {tag.origin for tag in portal.classify({"text": "Knead the sourdough, then bake the loaf."})} == {
        "discovered"
    }
    assert portal.count() == 60

    portal.ingest([DRAFT | {"id": "late"}])
    assert (tags(portal, "late")["Heat pumps"], portal.vocabulary.model()["model"]) == ("learned", 1)


def test_a_keyphrase_that_is_no_tag_keeps_its_address_and_its_rules(portal):
    published = {tag.label.lower() for tag in portal.vocabulary.tags(min_count=1)}
    phrase = next(
        k["text"] for k in portal.get("passwords")["keyphrases"][::-1] if k["text"] not in published
    )
    assert "passwords" in tagged(portal, portal.vocabulary.get(phrase).slug)
    before = everything(portal)
    portal.vocabulary.merge(phrase, into="Mythology")
    assert "passwords" in tagged(portal, "mythology") and "Mythology" in tags(portal, "passwords")
    portal.vocabulary.undo()
    assert everything(portal) == before


def test_corrections_act_at_once_outlive_a_reindex_and_can_be_undone(portal):
    before = everything(portal)
    others = tags(portal, "jaguar-swimming").keys() - {"Big cats"}
    assert {tag.label for tag in portal.vocabulary.dismiss("jaguar-swimming", "big cat")} == others
    assert {tag.label for tag in portal.vocabulary.assign("jaguar-swimming", "Rivers")} == {"Rivers", *others}
    portal.vocabulary.dismiss("jaguar-range", "Conservation")
    assert tagged(portal, "rivers") == {"jaguar-swimming"} and "jaguar-swimming" not in tagged(
        portal, "Big cats"
    )
    assert "Conservation" not in tags(portal, "jaguar-range")
    for _ in range(3):
        portal.vocabulary.undo()
    assert everything(portal) == before

    portal.vocabulary.assign("walking", "Exercise")
    portal.vocabulary.dismiss("walking", "Public health")
    portal.reindex()
    assert tags(portal, "walking")["Exercise"] == "editor" and "Public health" not in tags(portal, "walking")
    with pytest.raises(NotFoundError, match="nowhere"):
        portal.vocabulary.assign("nowhere", "Exercise")


def test_corrections_teach_the_next_model(local, articles):
    def sureness(label):
        draft = {"text": next(article["text"] for article in articles if article["id"] == "jaguar-swimming")}
        return {tag.label: tag.confidence for tag in local.classify(draft)}.get(label, 0)

    local.ingest(articles)
    before = sureness("Big cats")
    for id in ("jaguar-swimming", "jaguar-ranchers", "jaguar-hunting-syndicated"):
        local.vocabulary.dismiss(id, "Big cats")
        local.vocabulary.assign(id, "Predators")
    assert local.vocabulary.model()["corrections"] == 6
    local.vocabulary.learn()
    assert sureness("Big cats") < before - 0.1 and sureness("Predators") > 0.3


def test_it_learns_again_after_a_quarter_more_and_no_address_dies(local, articles):
    older = untagged(articles[:44])
    local.ingest(older)
    slugs = {tag["slug"] for found in everything(local).values() for tag in found}
    local.ingest(older)
    local.ingest(articles[44:46])
    assert local.vocabulary.model()["model"] == 1
    local.ingest(articles)
    assert local.vocabulary.model()["model"] == 2 and list(models(local).values()) == [60]
    assert [slug for slug in slugs if not tagged(local, slug)] == []


def test_a_writer_that_holds_the_last_model_leaves_no_document_on_it(portal, location):
    generation = portal.generation
    late = generation.get(["walking"])["walking"]
    with Index(location) as other:
        assert other.vocabulary.learn().model == 2
    generation.write([late], rewrite=True)
    assert len(models(portal)) == 2
    with Index(location) as other:
        assert other.vocabulary.learn_if_due() is None
    assert models(portal) == {"model 2 0": 60}


def test_other_processes_retag_as_this_one_does(portal):
    before = everything(portal)
    entries = []
    for entry in portal.entries():
        marks = [mark for mark in entry.keywords["tag_model"] if not mark.startswith("model ")]
        entries.append(replace(entry, portal_tags=(), keywords={**entry.keywords, "tag_model": marks}))
    portal.generation.write(entries, rewrite=True)
    assert not any(everything(portal).values())
    with closing(Pool(2)) as pool:
        portal.vocabulary.learn_if_due(spread=partial(portal.writer.retag, cores=pool))
    labels = [
        {id: [tag["label"] for tag in tags] for id, tags in f.items()} for f in (everything(portal), before)
    ]
    assert labels[0] == labels[1]
    assert list(models(portal).values()) == [60]


def test_manual_learning_waits_to_be_asked(tmp_path, articles):
    with Index(tmp_path / "manual.db", learning="manual", processes=1) as index:
        index.ingest(articles)
        keyphrases = {keyphrase["text"] for keyphrase in index.get("walking")["keyphrases"]}
        assert len(tags(index, "walking")) >= 3 and tags(index, "walking").keys() <= keyphrases
        stages = []
        learned = index.vocabulary.learn(lambda stage, done, total: stages.append(stage))
        assert tags(index, "walking")["Public health"] == "learned"
        assert (learned.documents, learned.examples, learned.tested, stages[-1]) == (60, 42, 11, "Tagging")
        assert 0.5 < learned.overall.precision <= 1 and 0.5 < learned.overall.recall <= 1
        packed = np.load(io.BytesIO(index.store.shelf("tag-model").read()[1]), allow_pickle=False)
        assert all(packed[name].dtype.kind in "fiu" for name in packed.files)


def test_a_list_is_learned_by_meaning_and_a_plain_one_only_by_name(local, articles):
    local.ingest(untagged(articles))
    entries = [["Astronomy", "planets"], ["Medicine"], ["Football"]]
    local.vocabulary.import_list(entries)
    named = tagged(local, "Astronomy")
    assert tagged(local, "Medicine") == set()
    local.vocabulary.import_list(entries, learn=True)
    assert tags(local, "mercury-orbit")["Astronomy"] == "learned"
    assert "antibiotics" in tagged(local, "Medicine") and len(tagged(local, "Medicine")) < 4
    assert tagged(local, "Football") == set()
    local.vocabulary.undo()
    assert (tagged(local, "Astronomy"), tagged(local, "Medicine")) == (named, set())


@pytest.mark.parametrize(
    ("given", "note"),
    [
        (lambda at, article: article.get("tags", []) if at < 6 else [], "too few to learn from"),
        (lambda at, article: ["Big cats"] if at < 4 else [], "too few to learn from"),
        (lambda at, article: [] if at % 2 else ["Blog"], "too few different tags"),
        (lambda at, article: [*article["tags"], "Blog"] if "tags" in article else [], "nearly every"),
    ],
)
def test_poor_examples_give_sensible_tags_and_a_note(local, articles, given, note):
    local.ingest(article | {"tags": given(at, article)} for at, article in enumerate(articles))
    assert note in " ".join(local.vocabulary.model()["notes"])
    assert not tags(local, "search-ranking").keys() & {"Big cats", "Blog"}
    assert all(everything(local).values())
    assert "Big cats" in tags(local, "jaguar-swimming") or note == "too few different tags"


def test_an_empty_or_tiny_or_foreign_index_learns_what_it_can(local):
    local.create()
    assert local.vocabulary.learn().documents == 0
    texts = ["Банк России повысил ключевую ставку.", "电动汽车的电池很贵。", "", "Die Wärmepumpe spart Geld."]
    local.ingest({"id": n, "title": "?", "text": texts[n % 4] * (n // 4 + 1)} for n in range(32))
    assert local.vocabulary.model()["documents"] == 32
    assert tags(local, "4") and tags(local, "5") and not tags(local, "6")


def test_an_index_with_no_vectors_learns_from_words(tmp_path, articles):
    with Index(
        tmp_path / "words.db", processors=["keyphrases"], keyphrase_method="fast", processes=1
    ) as index:
        index.ingest(articles)
        assert tags(index, "jaguar-hunting-syndicated").items() >= {"Big cats": "learned"}.items()
        assert tags(index, "python-gil")["Python"] == "discovered"


def test_a_kill_during_learning_leaves_the_old_model_whole(local, articles):
    local.ingest(articles)
    before = everything(local)
    script = """import os, sys, gistrank
stop = lambda stage, done, total: stage == sys.argv[2] and os.kill(os.getpid(), 9)
gistrank.Index(sys.argv[1]).vocabulary.learn(stop)"""
    assert subprocess.run([sys.executable, "-c", script, local.location, "Learning"]).returncode == -9
    assert (everything(local), local.vocabulary.model()["model"]) == (before, 1)
    assert local.classify(DRAFT)[0].label == "Heat pumps"


def test_of_two_learners_each_model_has_one(local, articles):
    local.ingest(articles)
    both, numbers = threading.Barrier(2, timeout=60), []

    def learn():
        waited = []
        with Index(local.location) as index:
            pause = lambda stage, *_: waited or waited.append(both.wait())  # noqa: E731
            numbers.append(index.vocabulary.learn(pause).model)

    threads = [threading.Thread(target=learn) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (sorted(numbers), models(local)) == ([2, 3], {"model 3 0": 60})


def test_a_list_that_comes_during_an_ingest_or_between_two_copies_reaches_all(location, local):
    with Index(location) as index:
        index.ingest([{"id": "a", "text": "They went sailing."}])
        late = index.generation.get(["a"])["a"]
        local.reindex(source=location)
        index.vocabulary.import_list([["Water sports", "sailing"]])
        index.generation.write([late], rewrite=True)  # as a batch that was under way
        index.ingest([{"id": "b", "text": "We like sailing too."}])
        local.reindex(source=location)
        assert tagged(index, "Water sports") == tagged(local, "Water sports") == {"a", "b"}


def test_a_pin_is_a_rule(local):
    local.ingest({"id": id, "text": "Owls hunt."} for id in "abc")
    assert local.vocabulary.pin("Night  Birds", "c", "a", "c") == ["c", "a"]
    assert list(local.vocabulary.pinned("night birds")) == local.vocabulary.unpin("NIGHT birds") == ["c", "a"]
    assert not local.vocabulary.pinned("night birds")
    assert local.vocabulary.undo()["kind"] == "unpin" and local.vocabulary.pinned("night birds")
    with pytest.raises(NotFoundError, match="'z'"):
        local.vocabulary.pin("owls", "z")
    with pytest.raises(InputError, match="query"):
        local.vocabulary.pin(" ", "a")
