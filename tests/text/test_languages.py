import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.text.languages import identify, known, language_of


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("", "en"),
        ("red fox", "en"),
        ("Shr 12 cts vs 10 cts Net 1,200 vs 900", "en"),
        (
            "Die Band „Florence and the Machine“ spielt für die Gäste, weil sie müde sind und nicht tanzen.",
            "de",
        ),
        ("Кошки", "ru"),
        ("Node.js и Docker в продакшене", "ru"),
        ("猫", "zh"),
        ("これは日本語の文章です", "ja"),
        ("Les pompes à chaleur", "fr"),
        ("Die Regierung will den Verbrauch von Erdgas senken", "de"),
    ],
)
def test_identifies(text, lang):
    assert identify(text) == lang


@pytest.mark.parametrize("name", ["de", "DE", "de-AT", "de_DE", "deu", " German "])
def test_a_given_language_is_taken_in_any_usual_spelling(name):
    assert language_of("plain English words", name) == "de"


@pytest.mark.parametrize(("name", "code"), [("sw", "sw"), ("Swahili", "sw"), ("fil-PH", "fil"), ("nb", "no")])
def test_a_language_with_no_analysis_keeps_its_code(name, code):
    assert language_of("plain English words", name) == code


def test_a_name_that_is_no_language_leaves_it_to_the_text():
    assert language_of("Тепловые насосы экономят деньги", "Python") == "ru"


@given(st.text())
def test_any_text_has_a_language(text):
    assert known(code := identify(text)) == code
