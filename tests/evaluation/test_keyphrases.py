import pytest

from gistrank.encoders.loading import load_encoder
from gistrank.evaluation.keyphrases import accuracy, labelled, redundancy, tfidf_baseline


def test_scores_are_micro_averages_over_distinct_stems():
    truth = [
        labelled({"text": "", "keyphrases": ["Heat pumps", "absent topic", "boiler"]}),
        labelled({"text": "", "tags": "tide; moon"}),
    ]
    scores = accuracy([["heat pump", "heat pumps", "a", "b", "c", "boilers", "d"], ["sun"]], truth)
    assert (scores["P@5"], scores["R@5"], scores["F1@5"]) == pytest.approx((200 / 6, 40, 400 / 11))
    assert scores["F1@10"] == pytest.approx(400 / 12)


def test_any_given_stemmed_form_matches_a_label_once():
    truth = [labelled({"text": "", "keyphrases_stemmed": [["web servic", "servic"]]})]
    assert accuracy([["web services", "service"]], truth)["R@5"] == 100


def test_each_language_has_its_stems():
    truth = [labelled({"text": "", "lang": "ru", "keywords": ["санкции"]})]
    assert accuracy([["санкция"]], truth)["F1@5"] == 100


def test_redundancy_counts_the_later_of_two_alike():
    assert redundancy([["car", "volcano", "automobile"], ["tax"], []], load_encoder()) == 1 / 4


def test_the_baseline_puts_what_all_documents_hold_last():
    documents = [
        labelled({"text": f"The harbour has a {word}.", "tags": []}).document for word in ("crane", "pier")
    ]
    assert tfidf_baseline(documents) == [["crane", "harbour"], ["pier", "harbour"]]
