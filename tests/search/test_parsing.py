import pytest

from gistrank.errors import InputError, LimitError
from gistrank.search.parsing import check_length, parse
from gistrank.search.request import SearchRequest

ENGLISH = {"en": 1}


def words(text, languages=ENGLISH):
    return [" ".join(phrase) for phrase in parse(text, languages).phrases]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the price of oil", ["price", "oil"]),
        ("oil oil", ["oil", "oil"]),
        ("The Who", ["the", "who", "the who"]),
        ("vitamin A", ["vitamin", "a"]),
        ("A cat that I saw", ["cat", "saw"]),
        ("猫 电动车", ["猫", "电动", "动车"]),
        ("oil AND (gas OR NOT coal*)", ["oil", "gas", "coal"]),
        ('"" ?!', []),
    ],
)
def test_stop_words_are_dropped_unless_they_are_meant(text, expected):
    assert words(text) == expected


def test_a_few_documents_in_another_language_silence_no_word():
    assert words("the gulf war", {"en": 90, "de": 10}) == ["gulf", "war"]


def test_a_word_is_stemmed_for_each_language():
    assert {"cheval", "chevaux"} == set(words("chevaux", {"en": 5, "fr": 1}))


@pytest.mark.parametrize(
    "text", ['"bank of america" loans', "“Bank of America” loans", "loans «bank of america»"]
)
def test_a_quoted_phrase_is_required_with_its_stop_words(text):
    assert parse(text, ENGLISH).required == ((("bank", "of", "america"),),)


@pytest.mark.parametrize(
    ("text", "rest", "unwanted"),
    [
        ("python -snake", "python", [("snake",)]),
        ('-"big cat" jaguar -US', "jaguar", [("big", "cat"), ("u.s.",)]),
        ('"find -name" e-mail', None, []),
        ("ls -la -R --color -5", None, []),
        ("-name", None, []),
        ("so " * 30 + "-they said- it", None, []),
    ],
)
def test_a_minus_leaves_a_word_out_unless_it_is_a_flag_or_a_dash(text, rest, unwanted):
    query = parse(text, ENGLISH)
    assert (query.text, list(query.unwanted)) == (rest or text, unwanted)


def test_a_stray_quote_is_ignored():
    assert parse('5" disk', ENGLISH).required == ()


def test_a_query_past_the_limit_is_refused():
    check_length("oil " * 256, 256)
    for text in ("oil " * 257, "x" * 10**7):
        with pytest.raises(LimitError, match="GISTRANK_MAX_QUERY_TERMS"):
            check_length(text, 256)


@pytest.mark.parametrize(
    "wrong",
    [
        {"query": None},
        {"query": "\ud800"},
        {"mode": "fuzzy"},
        {"sort": "-"},
        {"fresh": 0},
        {"fresh": 30, "sort": "date"},
        {"facets": 10**30},
        {"show": [3]},
        {"diversifier": "dpp"},
        {"diversity": 1.5},
        {"diversity": float("nan")},
        {"top": -1},
        {"top": "5"},
        {"page": 0},
        {"page": 1001},
    ],
)
def test_a_wrong_request_is_refused_by_the_field_s_name(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        SearchRequest(**{"query": "oil"} | wrong)
