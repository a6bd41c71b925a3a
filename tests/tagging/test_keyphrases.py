import csv
import json
import logging
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank import Document, key_sentences, keyphrases
from gistrank.errors import InputError
from gistrank.ingest.api import tag_documents
from gistrank.records import Alias
from gistrank.tagging import keyphrases as extraction
from gistrank.tagging.settings import METHODS
from gistrank.text.tagkeys import tag_key

CASES = Path(__file__).parents[1] / "cases"
PORTAL = {
    case["id"]: case
    for case in map(json.loads, (CASES / "portal-documents.jsonl").read_text("utf-8").splitlines())
}
PAIRS = list(csv.reader((CASES / "alias-pairs.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
HARD = list(csv.reader((CASES / "hard-sentences.tsv").read_text("utf-8").splitlines(), delimiter="\t"))[1:]
STRIKE = PORTAL["wire-1"]["text"]


def texts(found):
    return [keyphrase.text for keyphrase in found]


@pytest.mark.parametrize(
    ("method", "model"), [("attention", None), ("fast", None), ("attention", extraction.MULTILINGUAL_MODEL)]
)
def test_portal_documents(method, model):
    wanted, missed, forbidden = 0, [], []
    for case in PORTAL.values():
        found = keyphrases(case["text"], case["title"], method=method, model=model)
        keys = {tag_key(text, "en") for k in found for text in (k.text, *(alias.text for alias in k.aliases))}
        wanted += len(case["must_include"])
        missed += [tag for tag in case["must_include"] if tag_key(tag, "en") not in keys]
        forbidden += [tag for tag in case["must_not"] if tag.lower() in map(str.lower, texts(found))]
    assert forbidden == []
    assert len(missed) <= 0.1 * wanted, missed


@pytest.mark.parametrize(("one", "other"), [row[:2] for row in PAIRS if row[2] == "different"])
def test_different_things_never_merge(one, other):
    for keyphrase in keyphrases(
        f"They compare {one} with {other}. Some like {other} ({one}).", top=50, diversity=0
    ):
        same = {keyphrase.text, *(alias.text for alias in keyphrase.aliases if alias.kind != "similar")}
        assert not {one, other} <= same


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_gives_each_candidate_once(self, method):
        assert texts(keyphrases("Copper wire.", top=50, method=method)) == ["copper wire"]

    def test_makes_variants_one_tag(self, method):
        found = keyphrases("Heat pumps save money. A heat pump is quiet.", method=method)
        [pump] = [keyphrase for keyphrase in found if "pump" in keyphrase.text]
        assert (pump.text, pump.aliases) == ("heat pumps", (Alias("heat pump", "variant"),))

    def test_a_shorter_list_starts_a_longer_one(self, method):
        assert keyphrases(STRIKE, top=2, method=method) == keyphrases(STRIKE, top=3, method=method)[:2]
        assert keyphrases(STRIKE, top=0, method=method) == []

    def test_a_batch_changes_nothing(self, method):
        documents = [Document(title=case["title"], text=case["text"]) for case in PORTAL.values()]
        alone = [keyphrases(document.text, document.title, method=method) for document in documents]
        assert tag_documents(documents, method=method) == alone

    @pytest.mark.parametrize("text", ["", "of the", "tide tide tide", "\ud800 tide \x00", "(A) ( ) 's and"])
    def test_scores_are_finite(self, method, text):
        assert all(math.isfinite(keyphrase.relevance) for keyphrase in keyphrases(text, method=method))


@pytest.mark.parametrize(
    ("text", "expansion", "acronym"),
    [
        ("The World Health Organization (WHO) met. The WHO agreed.", "World Health Organization", "WHO"),
        ("They use TLS (Transport Layer Security) at home.", "Transport Layer Security", "TLS"),
        ("We raise the quality of service (QoS). QoS matters.", "quality of service", "QoS"),
        ("Large language models (LLMs) err. An LLM guesses.", "large language models", "LLMs"),
        ("Ask the Technology Transformation Services (TTS).", "Technology Transformation Services", "TTS"),
        ("Ставку повысил Центральный банк (ЦБ). В ЦБ довольны.", "Центральный банк", "ЦБ"),
    ],
)
def test_a_defined_acronym_is_an_alias(text, expansion, acronym):
    found = {keyphrase.text: keyphrase.aliases for keyphrase in keyphrases(text)}
    assert Alias(acronym, "acronym") in found[expansion]
    assert acronym not in found


def test_a_word_does_not_take_its_capital_from_a_name():
    text = "They like Algoma Steel. The price of steel fell at Algoma Steel."
    assert "steel" in texts(keyphrases(text, diversity=0, method="embedrank"))


def test_the_subject_of_title_and_text_is_a_tag():
    text = (
        "The jaguar has lost half of its land. A male jaguar may patrol a large reserve. A jaguar swims well."
    )
    assert "jaguar" in texts(keyphrases(text, "The jaguar needs room", top=3))


@pytest.mark.parametrize("method", METHODS)
def test_a_near_phrase_is_a_similar_alias(method):
    first = keyphrases("Electric cars are quiet. An electric vehicle is cheap.", method=method)[0]
    [alias] = first.aliases
    assert ({first.text, alias.text}, alias.kind) == ({"electric cars", "electric vehicle"}, "similar")


def test_a_bracket_is_not_always_a_definition():
    found = keyphrases("The big power company (IBM) and a wide open market (WHO) grew.")
    assert [alias for keyphrase in found for alias in keyphrase.aliases if alias.kind == "acronym"] == []


@pytest.mark.parametrize("method", ["attention", "fast"])
def test_an_appendix_does_not_bury_the_abstract(method):
    abstract = "Groundwater contamination is rising. Nitrate pollution causes the groundwater contamination."
    things = "valve gasket flange bracket hinge spindle washer socket".split()
    rows = (f"Row {n} lists a {things[n % 8]} for the {things[n // 8 % 8]} of lot {n}." for n in range(4000))
    found = texts(keyphrases(f"{abstract}\n\nAppendix\n\n{' '.join(rows)}", method=method))
    assert set(found[:3]) >= {"groundwater contamination", "nitrate pollution"}


def test_a_long_manual_gives_more_than_its_leading_subjects():
    parts = (
        "fuel pump; drive belt; air filter; brake fluid; spark plug; oil seal; water hose; fan blade".split(
            "; "
        )
    )
    verbs, ways = (
        "inspect clean replace tighten test remove".split(),
        "gently first now twice again slowly".split(),
    )
    leading = ["garden tractor", "diesel engine", "service manual"]
    sentences = [
        f"You should {verb} the {part} of the {subject} {way}."
        for part in parts
        for verb in verbs
        for way in ways
        for subject in leading
    ]
    assert set(texts(keyphrases(" ".join(sentences), top=30, method="fast"))) >= {*leading, *parts[:5]}


def test_most_hard_sentences_come_out_right():
    wrong = []
    for _, sentence, must, must_not in HARD:
        found = {text.lower() for text in texts(keyphrases(sentence))}
        if not found >= set(must.lower().split("; ")) or found & set(must_not.lower().split("; ")):
            wrong.append((sentence, found))
    assert len(wrong) <= 0.15 * len(HARD), wrong


@pytest.mark.parametrize("heading", ["", "Health news\n\n"])
def test_spans_are_a_phrases_places_in_the_text(heading):
    text = (
        f"{heading}By Ann Lee\n\n🙂 The World Health Organization (WHO) is testing the heat pumps. "
        "Ann Lee agreed. A heat pump is quiet, Lee told the WHO."
    )
    found = keyphrases(text, "Health news", diversity=0)
    places = {keyphrase.text: [text[start:end] for start, end in keyphrase.spans] for keyphrase in found}
    assert places["World Health Organization"] == ["World Health Organization", "WHO", "WHO"]
    assert places["heat pumps"] == ["heat pumps", "heat pump"]
    assert places.get("health news", []) == []
    assert [k.spans[0][0] for k in found if k.text == "Ann Lee"] == [text.index("Ann Lee agreed")]


def test_a_very_long_sentence_is_read_like_its_parts():
    text = "heat pumps and gas boilers and " * 2000 + "solar panels."
    assert set(texts(keyphrases(text, diversity=0, method="fast"))) >= {"heat pumps", "gas boilers"}


def test_diversity_pushes_out_near_repeats():
    text = "An oil spill hit the coast. The large oil spill killed sea otters. Oil spill cleanup is slow."
    assert sum("oil spill" in tag for tag in texts(keyphrases(text, diversity=0))) == 3
    assert sum("oil spill" in tag for tag in texts(keyphrases(text, diversity=0.7))) == 1


def test_text_that_the_model_cannot_read_gets_tags_and_one_hint(caplog):
    extraction._say_once.cache_clear()
    with caplog.at_level(logging.WARNING):
        for method in METHODS:
            assert "ключевая ставка" in texts(keyphrases(PORTAL["russian"]["text"], method=method))
    assert caplog.text.count("--model") == 1


WORDS = "the The of and 's ( ) , . U.S. IT Inc 12 mln heat pumps Bank said \n | 电池 банка J. (HP) A".split(
    " "
)


@given(
    st.lists(st.sampled_from(WORDS)).map(" ".join) | st.text(),
    st.sampled_from(["en", "ru", "zh", "fr", "de"]),
)
def test_any_text_gives_distinct_tags_with_the_best_at_1(text, lang):
    found = keyphrases(text, lang=lang, method="fast")
    assert len(set(map(str.lower, texts(found)))) == len(found) <= 10
    assert all(0 < keyphrase.relevance <= 1 and "\n" not in keyphrase.text for keyphrase in found)
    assert all(0 <= start < end for keyphrase in found for start, end in keyphrase.spans)
    assert not found or found[0].relevance == 1


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"method": "best"}, "method"),
        ({"diversity": 2}, "diversity"),
        ({"top": -1}, "top"),
        ({"lang": "xx"}, "xx"),
        ({"title": 3}, "title"),
    ],
)
def test_a_wrong_argument_is_named(given, named):
    with pytest.raises(InputError, match=named):
        keyphrases(STRIKE, **given)


def test_key_sentences_are_distinct_sentences_of_the_text():
    found = key_sentences(
        f"{STRIKE} {STRIKE} Click here to subscribe.", top=9, title="Port strike halts all ships"
    )
    assert found[0].startswith("A port strike halted")
    assert len(found) == len(set(found)) == 4
    assert all(sentence in STRIKE for sentence in found)


def test_key_sentences_need_no_readable_text():
    assert key_sentences("") == []
    assert key_sentences(PORTAL["chinese"]["text"], top=1) == [
        "今年电动汽车销量持续增长，动力电池价格明显下降。"
    ]


@pytest.mark.parametrize("entry", ["Appendix A", "7. Bibliography", "Annex"])
def test_an_entry_in_a_table_of_contents_does_not_end_the_text(entry):
    preface = "This report was prepared for the annual meeting of the district board by its secretary."
    body = "Fertilizer runoff threatens the wells. Buffer strips would cut fertilizer runoff."
    tags = keyphrases("\n\n".join([preface, "Contents", "Findings", entry, "Findings", body]))
    assert "fertilizer runoff" in [tag.text for tag in tags]


def test_a_sentence_that_only_starts_like_a_credit_is_tagged():
    tags = keyphrases("Writing by hand improves memory in school children. Writing by Ann Lee.")
    assert "school children" in [tag.text for tag in tags]
    assert "Ann Lee" not in [tag.text for tag in tags]
