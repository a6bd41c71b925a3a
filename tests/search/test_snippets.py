from hypothesis import given
from hypothesis import strategies as st

from gistrank.search.parsing import parse
from gistrank.search.snippets import LENGTH, Snippets
from gistrank.stores.protocol import Candidate
from gistrank.text.analysis import analyze
from gistrank.text.identifiers import identifier_terms

FILLER = "Nothing much happened on that day. " * 40


def excerpt(query, text, lang="en", aside="", cosines=(), ends=()):
    tokens = {
        "text": analyze(text, lang),
        "aside": analyze(aside, lang) + identifier_terms(f"{text} {aside}", lang),
    }
    tokens = {name: " ".join(terms) for name, terms in tokens.items()}
    document = Candidate("a", "", text, None, None, {}, tokens, None, cosines, lang, (), aside, ends)
    return Snippets(dict.fromkeys(parse(query, {lang: 1}).phrases, 1.0)).of(document)


def snippet(query, text, lang="en", aside=""):
    shown, spans, _ = excerpt(query, text, lang, aside)
    return shown, [shown[start:end] for start, end in spans]


def test_a_snippet_starts_at_the_sentence_with_most_of_the_query():
    shown, marked = snippet(
        "heat pump", f"Heat is rising. {FILLER}Then heating with pumps took off. {FILLER}"
    )
    assert shown.startswith("… Then heating with pumps")
    assert marked == ["heating", "pumps"]


def test_a_text_s_own_ellipsis_is_not_doubled():
    shown, marked = snippet("pumps", f"{FILLER}\n\n… collects all the pumps. {'… ' * 400}")
    assert shown == "… collects all the pumps. …"
    assert marked == ["pumps"]


def test_the_opening_is_shown_where_it_is_as_good_or_nothing_matches():
    for query in ("pump", "zebra"):
        assert snippet(query, f"A pump.\n\n  {FILLER} Another pump.")[0].startswith("A pump. Nothing")


def test_a_quoted_phrase_is_marked_whole_and_its_stop_words_only_there():
    assert snippet('"bank of america"', "Shares of Bank of America fell.")[1] == ["Bank of America"]


def test_chinese_is_marked_without_overlaps():
    assert snippet("电动汽车", "今天天气很好。" * 90 + "他买了一辆电动汽车。", "zh")[1] == ["电动汽车"]


def test_code_is_shown_where_only_it_matches_and_an_identifier_s_parts_are_marked():
    assert snippet("--dry-run", FILLER, aside="sync --dry-run .") == ("sync --dry-run .", ["--dry-run"])
    assert snippet("invoice header", f"{FILLER}Call parseInvoiceHeader.")[1] == ["InvoiceHeader"]


def test_a_passage_is_whole_sentences_around_the_match_or_the_one_nearest_in_meaning():
    text = f"{FILLER}{FILLER}The pump broke.\n\nIt was mended. {FILLER}{FILLER}"
    passage = excerpt("pump", text).passage
    assert "The pump broke.\n\nIt was mended." in passage in text
    assert passage.startswith("Nothing") and passage.endswith("day.") and len(passage) < len(text) / 3
    ends = [2 * len(FILLER), text.index(" Nothing", 2 * len(FILLER)), len(text)]
    found = excerpt("repairs", text, cosines=[0.1, 0.5, 0.1], ends=ends)
    assert found.passage == "The pump broke.\n\nIt was mended."
    assert found.snippet.startswith("… The pump broke.")


@given(st.text(max_size=300), st.integers(0, 9), st.text(max_size=300))
def test_a_match_is_shown_wherever_it_stands(before, times, after):
    shown, marked = snippet("zebra", f"{before * times} zebras {after}")
    assert len(shown) <= LENGTH + 4
    assert "zebras" in marked
