import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.text.analysis import analyze, is_stop_term, tokens

DOCUMENTS = {
    "C++": "We write C++17 and C++.",
    "C#": "We write C#, mostly.",
    "C": "We write C.",
    "U.S.": "The US economy",
    ".NET": "It runs on .NET 8",
    "net": "They gave us a net, and it tore",
    "IT": "Jobs for IT workers",
    "WHO": "The WHO said so",
}


@pytest.mark.parametrize("query", DOCUMENTS)
def test_a_symbol_or_acronym_finds_its_own_document_only(query):
    [term] = analyze(query, "en")
    assert [name for name, text in DOCUMENTS.items() if term in analyze(text, "en")] == [query]
    assert not is_stop_term(term, "en")


def test_a_shouted_headline_holds_no_acronyms():
    headline = "Maker says it will tell us who won"
    assert analyze(headline.upper(), "en") == analyze(headline, "en")
    assert analyze("US GDP", "en")[0] == analyze("U.S.", "en")[0]


@pytest.mark.parametrize(
    ("one", "other", "lang"),
    [
        ("clustering validation", "Cluster validity", "en"),
        ("the bank’s café", "The banks cafe", "en"),
        ("1,000 ﬁles", "1000 files", "en"),
        ("ключевой ставки servers", "Ключевая ставка server", "ru"),
        ("ключевой ставки servers", "Ключевая ставка server", "en"),
        ("Wärmepumpen", "warmepumpe", "de"),
        ("desali\u00adnation co\u2060operation", "desalination cooperation", "en"),
        ("المَدْرَسَة إسـلام ٢٠٢٤", "المدرسه اسلام 2024", "ar"),
        ("كتاب يك", "کتاب یک", "fa"),
        ("שָׁלוֹם", "שלום", "he"),
        ("за́мок", "замок", "ru"),
        ("Straße Łódź Tromsø œuvre", "strasse Lodz Tromso oeuvre", "en"),
        ("ｶﾒﾗ", "カメラ", "ja"),
        ("l'économie", "l economie", "fr"),
    ],
)
def test_forms_of_a_word_share_a_term(one, other, lang):
    assert analyze(one, lang) == analyze(other, lang)


@pytest.mark.parametrize("query", ["电动汽车", "汽车", "车", "销量", "5G"])
def test_any_part_of_a_chinese_sentence_is_a_phrase_of_it(query):
    terms = " ".join(analyze("今年5G电动汽车销量持续增长。", "zh"))
    assert f" {' '.join(analyze(query, 'zh'))} " in terms


def test_stop_words_are_kept_and_known():
    terms = analyze("The world of water и вода", "en")
    assert [is_stop_term(term, "en") for term in terms] == [True, False, True, False, True, False]


@given(st.text() | st.text("IT WHO us.+#'s电动ǅİ1,"), st.sampled_from(["en", "ru", "zh", "de", "tr", "xx"]))
def test_tokens_are_the_terms_with_offsets(text, lang):
    found = tokens(text, lang)
    assert [token.term for token in found] == analyze(text, lang)
    for term, start, end in found:
        assert term.split() == [term]
        assert not any("A" <= letter <= "Z" for letter in term)
        assert 0 <= start < end <= len(text)
