"""Editors' tags stand in for keyphrases here, so that the counts do not depend on the tagger."""

import pytest

from gistrank import Index
from gistrank.errors import InputError, NotFoundError

TAGS = {
    "a": ["heat pumps", "cars", "automobiles", "cookie policy"],
    "b": ["heat pumps", "cars", "privacy policy", "cookie policy"],
    "c": ["Heat Pump", "automobiles", "privacy policy", "C++"],
    "d": ["C", "C#", "ключевая ставка", "电动汽车"],
}
WHO = [
    {"id": "defined", "text": "The World Health Organization (WHO) tracks malaria. The WHO reports yearly."},
    {"id": "short", "text": "", "title": "WHO", "tags": ["WHO"]},
    {"id": "long", "text": "Cholera worries the World Health Organization."},
    {"id": "pronoun", "text": "Nobody knows who painted the fence."},
]


@pytest.fixture
def index(location):
    with Index(location) as index:
        index.ingest({"id": id, "text": "", "tags": tags} for id, tags in TAGS.items())
        yield index


def counts(index, **options):
    return {tag.label: tag.count for tag in index.vocabulary.tags(**options)}


def tagged(index, name):
    return sorted(hit.id for hit in index.search("", tags=[name]).hits)


def shown(index, id):
    return list(index.search("", filters={"id": id}).hits[0].tags)


def test_variants_are_one_tag_and_rare_tags_are_not_published(index):
    assert counts(index) == {
        "heat pumps": 3,
        "automobiles": 2,
        "cars": 2,
        "cookie policy": 2,
        "privacy policy": 2,
    }
    assert counts(index, limit=1) == counts(index, min_count=3) == {"heat pumps": 3}
    assert [tag.label for tag in index.vocabulary.complete("Heat p")] == ["heat pumps"]
    assert [(tag.label, tag.count) for tag in index.search("", tags=["cars"], facets=3).facets] == [
        ("cars", 2),
        ("cookie policy", 2),
        ("heat pumps", 2),
    ]
    assert index.vocabulary.related("cars")[0].label == "cookie policy"


def test_each_tag_has_its_own_slug_which_leads_back_to_it_and_stays(index):
    tags = index.vocabulary.tags(min_count=1)
    assert len({tag.slug for tag in tags}) == len(tags) == 10
    assert [index.vocabulary.get(tag.slug) for tag in tags] == tags
    index.ingest({"id": f"new{n}", "text": "", "tags": ["Heat-Pumps"]} for n in range(5))
    assert index.vocabulary.get("heat pumps").slug == "heat-pump"
    with pytest.raises(NotFoundError):
        index.vocabulary.get("no-such-tag")


def test_a_merged_tag_counts_a_document_once_and_can_be_split(index):
    before = counts(index)
    tag = index.vocabulary.merge("automobiles", into="cars")
    assert (tag.label, tag.count, tag.aliases) == ("cars", 3, ("automobiles",))
    assert index.vocabulary.get("automobile").slug == "car"
    assert (counts(index)["cars"], "automobiles" in counts(index)) == (3, False)
    assert (tagged(index, "automobiles"), shown(index, "c")[1]) == (["a", "b", "c"], "cars")
    assert shown(index, "a") == ["heat pumps", "cars", "cookie policy"]
    index.vocabulary.split("automobiles")
    assert counts(index) == before
    with pytest.raises(InputError, match="not a merged tag"):
        index.vocabulary.split("cars")


def test_a_renamed_tag_answers_to_all_its_names_even_after_a_reindex(index):
    index.vocabulary.rename("cars", "Motoring")
    index.vocabulary.rename("motoring", "Driving")
    index.reindex()
    assert {index.vocabulary.get(name).slug for name in ("car", "motoring", "Driving")} == {"driving"}
    assert (tagged(index, "driving"), shown(index, "b")[1]) == (["a", "b"], "Driving")
    with pytest.raises(InputError, match="merge"):
        index.vocabulary.rename("driving", "heat pump")


def test_a_blocked_tag_is_gone_and_its_neighbours_stay(index):
    index.ingest([{"id": "thai", "text": "The Thai restaurant terrace is open. The cookie policy is long."}])
    for name in ("cookie policy", "restaurant"):
        index.vocabulary.block(name)
    assert (tagged(index, "cookie policy"), shown(index, "b")) == (
        [],
        ["heat pumps", "cars", "privacy policy"],
    )
    kept = {keyphrase["text"] for keyphrase in index.get("thai")["keyphrases"]}
    assert "Thai restaurant terrace" in kept and not kept & {"Thai terrace", "restaurant", "cookie policy"}
    assert [tag.label for tag in index.vocabulary.blocked()] == ["cookie policy", "restaurant"]
    assert "cookie policy" not in counts(index)
    assert index.vocabulary.unblock("cookie-policy").count == counts(index)["cookie policy"] == 3


def test_any_rule_can_be_undone(index):
    before = index.vocabulary.tags()
    index.vocabulary.merge("automobiles", into="cars")
    index.vocabulary.rename("heat pumps", "Heating")
    index.vocabulary.undo(index.vocabulary.history()[0]["id"])
    assert {"Heating", "automobiles"} <= counts(index).keys()
    assert index.vocabulary.undo()["kind"] == "rename"
    assert index.vocabulary.tags() == before
    with pytest.raises(NotFoundError):
        index.vocabulary.undo()


def test_an_acronym_joins_its_expansion_and_widens_queries(index):
    index.ingest(WHO)
    tag = index.vocabulary.get("WHO")
    assert (tag.label, tag.count, "WHO" in tag.aliases) == ("World Health Organization", 3, True)
    for query in ("WHO", "World Health Organization"):
        assert sorted(hit.id for hit in index.search(query, mode="lexical").hits) == [
            "defined",
            "long",
            "short",
        ]
    assert index.vocabulary.widen("who painted it") == []
    index.vocabulary.split("World Health Organization")
    assert tagged(index, "WHO") == ["short"]


def test_an_acronym_that_is_also_a_word_or_has_two_meanings_stays_apart(index):
    texts = [
        "Computer assisted translation (CAT) helps.",
        "Machine learning (ML) helps.",
        "Maximum likelihood (ML) fits.",
    ]
    index.ingest([*({"text": text} for text in texts), {"id": "pet", "text": "", "tags": ["cats", "ML"]}])
    assert tagged(index, "cat") == tagged(index, "ML") == ["pet"]
    assert index.vocabulary.widen("cat food") == index.vocabulary.widen("CAT FOOD") == []
    assert index.vocabulary.widen("CAT tools")[0].lower() == "computer assisted translation"
    assert len(index.vocabulary.widen("ml")) == 2


def test_queries_reach_other_spellings_and_merged_tags(index):
    index.ingest(
        [{"id": "one", "text": "Cybersecurity matters."}, {"id": "two", "text": "Cyber security matters."}]
    )
    index.vocabulary.merge("automobiles", into="cars")
    assert {hit.id for hit in index.search("cybersecurity", mode="lexical").hits} == {"one", "two"}
    assert {hit.id for hit in index.search("cars", mode="lexical").hits} == {"a", "b", "c"}


def test_similar_aliases_are_suggested_and_merge_nothing(index):
    texts = [
        "Electric cars are quiet. An electric vehicle is cheap.",
        "Electric cars sell.",
        "An electric vehicle.",
    ]
    index.ingest({"text": text} for text in texts)
    [suggestion] = index.vocabulary.suggestions()
    assert {suggestion.tag.slug, suggestion.into.slug} == {"electric-car", "electric-vehicle"}
    index.vocabulary.merge(suggestion.tag.slug, into=suggestion.into.slug)
    assert index.vocabulary.suggestions() == []


def test_a_list_tags_old_and_new_documents_and_may_be_the_only_source(index):
    index.ingest([{"id": "old", "text": "They were sailing past the window."}])
    entries = [["Motoring", "cars", "automobiles"], ["Water sports", "sailing"], ["Windows"]]
    before = counts(index, min_count=1)
    index.vocabulary.import_list(entries)
    assert counts(index).items() >= {"Motoring": 3, "Water sports": 1, "heat pumps": 3}.items()
    index.vocabulary.import_list(entries, only=True)
    index.ingest([{"id": "new", "text": "Windows runs in a car."}])
    assert counts(index) == {"Motoring": 4, "Water sports": 1, "Windows": 1}
    assert (shown(index, "old"), shown(index, "d")) == (["Water sports"], [])
    index.delete("new")
    index.vocabulary.undo()
    index.vocabulary.undo()
    assert counts(index, min_count=1) == before
    with pytest.raises(InputError, match="listed for both"):
        index.vocabulary.import_list([["Cats", "jaguar"], ["Cars", "jaguars"]])
