from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.text.sentences import sentence_spans


@pytest.mark.parametrize(
    ("joint", "sentences"),
    [
        (" ", ["Dr. J. Smith left the U.S. Army.", "Acme Corp. said so!", "It runs .NET 8.", "Why?"]),
        (" ", ["One driver remains in C.", "The rest is Go."]),
        ("", ["销量增长。", "价格下降！"]),
        ("\n", ["Amazon S3", "Google Cloud Storage", "Azure Blob Storage"]),
        ("\r\n", ["apples", "pears"]),
        (" | ", ["Feature", "Status"]),
        ("\n\n", ["A heading", "and a paragraph"]),
        (
            " ",
            [
                "The gateway uses an internal certificate\nauthority.",
                "Each private key is kept in a security\nmodule.",
            ],
        ),
    ],
)
def test_splits(joint, sentences):
    text = joint.join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", [".", ". ", "a.", " ", "A. ", "a\n", '."'])
def test_a_long_run_of_one_piece_is_no_trap(piece):
    assert len(sentence_spans("a" + piece * 300_000)) <= 300_001


@given(st.text("aB .\n\r|-!。\t1"))
def test_spans_are_ordered_and_trimmed(text):
    spans = sentence_spans(text)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert sum(text[start:end].count("a") for start, end in spans) == text.count("a")
