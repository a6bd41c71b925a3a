import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gistrank
from gistrank import Document, key_sentences, keyphrases
from gistrank.configuration import Configuration
from gistrank.encoders.embedding import embed_queries
from gistrank.encoders.loading import load_encoder
from gistrank.errors import InputError
from gistrank.ingest import pipeline
from gistrank.ingest.api import tag_documents
from gistrank.ingest.pipeline import Enricher
from gistrank.records import Write
from gistrank.search.filing import filed
from gistrank.tagging.settings import METHODS

FILLER = "The board met, read the minutes and agreed on the calendar for next year. " * 40
LONG = Document(
    title="Annual report", text=f"{FILLER}Nitrate from farms has polluted the drinking water wells."
)
PUMPS = Document(title="Heat pumps", text="<p>A <b>heat pump</b> saves money.</p>", tags=["Energy prices"])


def enricher(**settings):
    return Enricher(Configuration(**settings))


def with_plugin(monkeypatch, processor, order):
    monkeypatch.setattr(pipeline, "load_processor", lambda name: processor)
    return enricher(processors=order)


def test_fields_are_plain_and_analysed():
    [made] = enricher().enrich([PUMPS])
    assert (made.text, made.lang) == ("A heat pump saves money.", "en")
    tokens = filed(Write("a", 1, True, {}), PUMPS, made, "").enrichment.tokens
    assert tokens["text"] == "a heat pump save money"
    assert tokens["keyphrases"].startswith("energi price heat pump")
    assert tokens["aliases"] == "heat pump"


@pytest.mark.parametrize("method", METHODS)
def test_ingest_gives_what_the_functions_give(method):
    [made] = enricher(keyphrase_method=method).enrich([LONG])
    assert list(made.keyphrases) == keyphrases(LONG.text, LONG.title, method=method)
    assert list(made.key_sentences) == key_sentences(LONG.text, title=LONG.title)


def test_passages_reach_the_end_of_a_long_document():
    [made] = enricher().enrich([LONG])
    cosines = made.passages @ embed_queries(load_encoder(), ["polluted water"])[0]
    assert len(cosines) == 3
    assert cosines.argmax() == 2
    assert np.linalg.norm([*made.passages, made.vector], axis=1) == pytest.approx(1, abs=1e-5)


def test_a_document_is_encoded_once(monkeypatch):
    encoder, windows = load_encoder(), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "attend", None)
    monkeypatch.setattr(encoder, "encode", lambda given, **how: windows.extend(given) or encode(given, **how))
    enricher().enrich([LONG, PUMPS])
    assert len(windows) == 4


@pytest.mark.parametrize(("text", "tagged"), [("", False), ("动力电池价格明显下降。", True)])
def test_what_the_model_cannot_read_has_no_vector(text, tagged):
    [made] = enricher().enrich([Document(text=text)])
    assert (made.vector, made.passages.shape, bool(made.keyphrases)) == (None, (0, 384), tagged)


def test_threads_and_copies_agree():
    shared = enricher()
    [expected] = pickle.loads(pickle.dumps(shared)).enrich([LONG])
    with ThreadPoolExecutor(4) as pool:
        assert {made.keyphrases for [made] in pool.map(shared.enrich, [[LONG]] * 8)} == {expected.keyphrases}


def test_the_signature_follows_the_settings():
    assert enricher().signature == enricher().signature != enricher(keyphrase_count=5).signature


@pytest.mark.parametrize("order", ["mine,vectors,keyphrases", "vectors,mine"])
@pytest.mark.parametrize(
    "fault",
    [
        lambda draft: 1 / 0,
        lambda draft: draft.extra.update(a={1}),
        lambda draft: draft.keyphrases.append("tag"),
    ],
)
def test_a_failing_processor_fails_one_document(monkeypatch, order, fault):
    faulty = with_plugin(monkeypatch, lambda draft: draft.title == "Heat pumps" and fault(draft), order)
    failed, made = faulty.enrich([PUMPS, LONG])
    assert isinstance(failed, InputError)
    assert "processor mine" in str(failed)
    assert len(made.passages) == 3


def test_tags_and_key_sentences_with_no_index_run_the_plugins_too(monkeypatch):
    def redact(draft):
        draft.text = draft.text.replace("money", "heating oil")

    monkeypatch.setattr(pipeline, "load_processor", lambda name: redact)
    monkeypatch.setenv("GISTRANK_PROCESSORS", "redact,vectors")
    assert "heating oil" in [keyphrase.text for keyphrase in keyphrases(PUMPS.text)]
    assert key_sentences(PUMPS.text) == ["A heat pump saves heating oil."]


def test_what_a_processor_redacts_is_not_kept_in_the_code(monkeypatch):
    def redact(draft):
        draft.text = draft.text.replace("hunter2", "[secret]")

    page = Document(text="Log in first.\n\n```\nlogin --password hunter2\n```", format="markdown")
    [made] = with_plugin(monkeypatch, redact, "redact vectors").enrich([page])
    assert "[secret]" in made.aside and "hunter2" not in made.aside + made.text


def test_enrich_takes_any_kind_of_document_and_gives_json():
    text, mapping, broken, document = gistrank.enrich(
        ["Heat pumps save money.", {"body": "Owls hunt."}, {"size": 3}, PUMPS], keyphrase_count=1
    )
    assert [phrase.text.lower() for phrase in text.keyphrases] == ["heat pumps"]
    assert isinstance(broken, InputError) and mapping.key_sentences == ("Owls hunt.",)
    query = gistrank.query_vector("home heating")
    assert np.dot(json.loads(json.dumps(document.to_json()))["vector"], query) > 0.3 > mapping.vector @ query
    assert tag_documents(["Heat pumps save money."], top=1) == [list(text.keyphrases)]


def test_a_processor_before_the_vectors_changes_what_is_read(monkeypatch):
    def redact(draft):
        draft.text = draft.text.replace("money", "heating oil")

    [made] = with_plugin(monkeypatch, redact, "redact vectors keyphrases").enrich([PUMPS])
    assert [keyphrase.text for keyphrase in made.keyphrases] == ["heat pumps", "heating oil"]


@pytest.mark.parametrize(
    ("order", "named"),
    [("vectors,nope", "no processor 'nope'"), ("keyphrases,vectors", "before"), ("sentences", "vectors")],
)
def test_a_wrong_list_of_processors_is_refused(order, named):
    with pytest.raises(InputError, match=named):
        enricher(processors=order)
