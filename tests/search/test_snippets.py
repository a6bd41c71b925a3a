from hypothesis import given
from hypothesis import strategies as st

from gistrank.search.parsing import parse
from gistrank.search.snippets import LENGTH, Snippets
from gistrank.text.analysis import analyze

FILLER = "Nothing much happened on that day. " * 40


def snippet(query, text, lang="en"):
    snippets = Snippets(dict.fromkeys(parse(query, {lang: 1}).phrases, 1.0))
    shown, spans = snippets.of(text, " ".join(analyze(text, lang)), lang)
    return shown, [shown[start:end] for start, end in spans]


def test_a_snippet_starts_at_the_sentence_with_most_of_the_query():
    shown, marked = snippet(
        "heat pump", f"Heat is rising. {FILLER}Then heating with pumps took off. {FILLER}"
    )
    assert shown.startswith("… Then heating with pumps")
    assert marked == ["heating", "pumps"]


def test_the_opening_is_shown_where_it_is_as_good_or_nothing_matches():
    for query in ("pump", "zebra"):
        assert snippet(query, f"A pump.\n\n  {FILLER} Another pump.")[0].startswith("A pump. Nothing")


def test_a_quoted_phrase_is_marked_whole_and_its_stop_words_only_there():
    assert snippet('"bank of america"', "Shares of Bank of America fell.")[1] == ["Bank of America"]


def test_chinese_is_marked_without_overlaps():
    assert snippet("电动汽车", "今天天气很好。" * 90 + "他买了一辆电动汽车。", "zh")[1] == ["电动汽车"]


@given(st.text(max_size=300), st.integers(0, 9), st.text(max_size=300))
def test_a_match_is_shown_wherever_it_stands(before, times, after):
    shown, marked = snippet("zebra", f"{before * times} zebras {after}")
    assert len(shown) <= LENGTH + 4
    assert "zebras" in marked
