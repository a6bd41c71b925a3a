import os
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gistrank.encoders.embedding import embed_queries, embed_texts
from gistrank.encoders.loading import canonical_model, load_encoder
from gistrank.encoders.onnx import OnnxEncoder
from gistrank.encoders.protocol import Window
from gistrank.encoders.windows import window_bounds
from gistrank.errors import ModelError
from gistrank.settings import DEFAULT_MODEL

PUMPS = "Heat pumps move warmth from the outside air into a house. "
LOAD = """
import sys
from gistrank.encoders.embedding import embed_texts
from gistrank.encoders.loading import load_encoder
print(embed_texts(load_encoder(), ["tide"]).shape, sorted({"torch", "onnx", "httpx"} & sys.modules.keys()))
"""


@pytest.fixture(scope="module")
def encoder():
    return OnnxEncoder()


def start(**env):
    environment = os.environ | {"GISTRANK_DEVICE": "cpu"} | {name: str(value) for name, value in env.items()}
    return subprocess.run([sys.executable, "-c", LOAD], env=environment, capture_output=True, text=True)


def test_a_model_has_one_name(tmp_path, monkeypatch):
    for name in (None, DEFAULT_MODEL, "all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"):
        assert canonical_model(name) == DEFAULT_MODEL
    assert canonical_model("all-mpnet-base-v2") == "sentence-transformers/all-mpnet-base-v2"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    assert canonical_model("mine") == canonical_model("./mine/") == str(tmp_path.resolve() / "mine")


def test_threads_share_one_encoder():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(load_encoder, [DEFAULT_MODEL, "all-MiniLM-L6-v2"] * 2))) == 1


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"no model folder .*absent"):
        load_encoder(tmp_path / "absent")


def test_another_model_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelError, match=r"gistrank\[models\]"):
        load_encoder("owner/model")


def test_a_cached_model_needs_no_network_no_torch_and_no_onnx(encoder):
    assert start(HF_HUB_OFFLINE=1).stdout == "(1, 384) []\n"


def test_a_model_that_cannot_be_fetched_gives_the_way_out(tmp_path):
    done = start(HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path / "hub", HF_ASSETS_CACHE=tmp_path / "assets")
    assert "ModelError: cannot download" in done.stderr
    assert "HF_ENDPOINT" in done.stderr


def test_processes_that_start_at_once_leave_one_sound_cache(encoder, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: start(HF_ASSETS_CACHE=tmp_path), range(3)))
    assert [run.stdout[:8] for run in runs] == ["(1, 384)"] * 3
    assert len(list((tmp_path / "gistrank").iterdir())) == 1


def test_a_text_gives_the_same_vector_alone_and_among_others(encoder):
    together = embed_texts(encoder, ["A long sentence about the price of copper wire.", PUMPS, "tide"])
    assert np.array_equal(together[1], embed_texts(encoder, [PUMPS])[0])
    assert together.dtype == np.float32
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


def test_the_end_of_a_long_text_counts(encoder):
    short, long = embed_texts(encoder, [PUMPS * 30, PUMPS * 30 + "The jaguar hunts caimans by night. " * 30])
    (query,) = embed_queries(encoder, ["jaguar"])
    assert long @ query > short @ query + 0.2


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "?!",
        "🙂🙂",
        "Тепловые насосы экономят деньги",
        "热泵可以省钱",
        "中国的大学",
        "ヒートポンプ",
    ],
)
def test_what_the_model_cannot_read_gives_a_zero_row(encoder, text):
    assert not embed_queries(encoder, [text]).any()


@pytest.mark.parametrize(
    "text", ["C++", "2024", "café crème", "Tea (茶) is grown on hills", "α particles", "a\ud800"]
)
def test_a_few_foreign_characters_do_no_harm(encoder, text):
    assert embed_queries(encoder, [text]).any()


def test_only_what_is_asked_for_comes_back(encoder):
    ids = encoder.tokenizer.tokenize(PUMPS).ids
    (bare,) = encoder.encode([Window(ids)])
    (full,) = encoder.encode([Window(ids, np.array([[0, 1], [1, 2], [0, 2], [3, 3]]))], attention=True)
    assert bare.spans is bare.attention is None
    assert full.attention.shape == ids.shape
    assert full.spans[2] == pytest.approx(full.spans[:2].mean(axis=0), abs=1e-5)
    assert not full.spans[3].any()


def test_offsets_hold_through_a_very_long_text(encoder):
    text = "Ünïcode 🙂 [SEP] tide " * 6000
    tokens = encoder.tokenizer.tokenize(text)
    assert tokens.ids.tolist() == encoder.tokenizer.tokenize(text[:21]).ids.tolist() * 6000
    assert 102 not in tokens.ids  # the separator's id
    assert tokens.covering(np.array([[len(text) - 5, len(text) - 1]])).tolist() == [
        [len(tokens) - 1, len(tokens)]
    ]


def test_windows_end_with_sentences(encoder):
    text = PUMPS * 70
    tokens = encoder.tokenizer.tokenize(text)
    assert {text[tokens.ends[last - 1] - 1] for _, last in window_bounds(text, tokens, 254)} == {"."}


@given(
    st.lists(st.sampled_from(["tide ", "ebb. ", "\n\n", "antidisestablish", "水。", "!"]), max_size=200),
    st.integers(1, 60),
)
def test_windows_hold_every_token_once_and_none_is_tiny(encoder, parts, size):
    text = "".join(parts)
    tokens = encoder.tokenizer.tokenize(text)
    bounds = window_bounds(text, tokens, size)
    assert [place for first, last in bounds for place in range(first, last)] == list(range(len(tokens)))
    assert all(min(len(tokens), max(size // 4, 1)) <= last - first <= size for first, last in bounds)


def test_attention_alone_is_that_of_the_whole_pass(encoder):
    windows = [Window(encoder.tokenizer.tokenize(PUMPS).ids)]
    whole = encoder.encode(windows, attention=True)[0].attention
    assert np.array_equal(encoder.attend(windows)[0], whole)


@given(
    st.text() | st.text(string.printable) | st.sampled_from(["The", "Un-affable", "C++", "[SEP]", "a" * 101])
)
def test_a_words_tokens_are_those_of_the_tokenizer(encoder, word):
    assert encoder.tokenizer.word_ids(word) == tuple(encoder.tokenizer.tokenize(word).ids)
