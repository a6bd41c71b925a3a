import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from gistrank import Document, keyphrases
from gistrank.configuration import Configuration
from gistrank.encoders.embedding import embed_queries, embed_texts
from gistrank.encoders.loading import load_encoder
from gistrank.encoders.onnx import OnnxEncoder
from gistrank.encoders.protocol import Window, unit
from gistrank.encoders.sentence_transformers import TorchEncoder
from gistrank.errors import ModelError
from gistrank.index import Index
from gistrank.ingest.pipeline import Enricher
from gistrank.settings import DEFAULT_MODEL

TEXTS = [
    "Heat pumps move warmth from the outside air into a house, and use less power than a boiler.",
    "jaguar",
    "The central bank left interest rates unchanged. Inflation has slowed since the spring. " * 9,
    "TLS 1.3 shortens the handshake.",
]
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 32}


@pytest.fixture(scope="module")
def under_torch():
    return TorchEncoder(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def reference(under_torch):
    return SentenceTransformer(DEFAULT_MODEL, device="cpu", local_files_only=True)


def windows(encoder):
    tokens = [encoder.tokenizer.tokenize(text).ids for text in TEXTS]
    return [Window(ids, np.array([[0, 1], [len(ids) // 2, len(ids)]])) for ids in tokens]


def saved(folder, reference, kind, *further, **options):
    """A small model of this architecture with random weights, as a user's folder."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, pad_token_id=0, initializer_range=0.3, **SMALL)
    config.vocab_size = len(reference.tokenizer)
    transformers.AutoModel.from_config(config).save_pretrained(folder / "network")
    reference.tokenizer.save_pretrained(folder / "network")
    parts = [modules.Transformer(str(folder / "network")), *(further or [modules.Pooling(32)])]
    model = SentenceTransformer(modules=parts, device="cpu", **options)
    model.save(str(folder / "model"), create_model_card=False)
    return model.eval(), TorchEncoder(str(folder / "model"))


def test_the_onnx_encoder_agrees_with_sentence_transformers(reference):
    cosines = (embed_texts(OnnxEncoder(), TEXTS) * reference.encode(TEXTS)).sum(axis=1)
    assert cosines.min() >= 0.98


def test_both_encoders_give_like_spans_attention_and_tables(under_torch):
    onnx, batch = OnnxEncoder(), windows(under_torch)
    assert onnx.window_size == under_torch.window_size
    assert onnx.token_vectors(batch[0].ids) == pytest.approx(
        under_torch.token_vectors(batch[0].ids), abs=0.01
    )
    ours, theirs = (encoder.encode(batch, attention=True) for encoder in (onnx, under_torch))
    for one, other in zip(ours, theirs, strict=True):
        assert (unit(one.spans) * unit(other.spans)).sum(axis=1).min() > 0.95
        assert np.abs(one.attention - other.attention).sum() < 0.15 * other.attention.sum()


def test_half_precision_gives_the_same_results(under_torch):
    halved, batch = TorchEncoder(DEFAULT_MODEL), windows(under_torch)
    halved._model.half()  # as on a GPU
    ours, theirs = (encoder.encode(batch, attention=True) for encoder in (halved, under_torch))
    for one, other in zip(ours, theirs, strict=True):
        assert one.vector.dtype == one.spans.dtype == one.attention.dtype == np.float32
        assert one.vector @ other.vector > 0.999
        assert one.attention == pytest.approx(other.attention, rel=0.05)


@pytest.mark.parametrize(
    "kind", ["bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta"]
)
def test_attention_from_hooks_is_the_networks_own(tmp_path, reference, kind):
    _, encoder = saved(tmp_path, reference, kind)
    eager = transformers.AutoModel.from_pretrained(tmp_path / "model", attn_implementation="eager")
    for text, encoded in zip(TEXTS, encoder.encode(windows(encoder), attention=True), strict=True):
        ids = torch.tensor([reference.tokenizer(text).input_ids])
        own = eager(ids, output_attentions=True).attentions[-2][0].mean(dim=0).sum(dim=0)[1:-1]
        assert encoded.attention == pytest.approx(own.detach().numpy(), abs=1e-3)


@pytest.mark.parametrize(
    "pooling", [{"pooling_mode": "cls"}, {"pooling_mode": "mean", "include_prompt": False}]
)
def test_a_folders_pooling_prompts_and_further_modules_are_honoured(tmp_path, reference, pooling):
    further = modules.Pooling(32, **pooling), modules.Dense(32, 8)
    prompts = {"query": "find this: ", "document": "passage: "}
    model, encoder = saved(tmp_path, reference, "bert", *further, prompts=prompts)
    assert encoder.dimension == 8
    assert embed_queries(encoder, TEXTS) == pytest.approx(unit(model.encode_query(TEXTS)), abs=1e-4)
    assert embed_texts(encoder, TEXTS) == pytest.approx(unit(model.encode_document(TEXTS)), abs=1e-4)


def test_a_static_model_embeds_and_says_that_it_has_no_attention(tmp_path, reference):
    reference.tokenizer.backend_tokenizer.no_truncation()  # it keeps whatever limit was used last
    model = SentenceTransformer(modules=[modules.StaticEmbedding(reference.tokenizer, embedding_dim=16)])
    model.save(str(tmp_path), create_model_card=False)
    encoder = load_encoder(tmp_path)
    assert embed_texts(encoder, TEXTS) == pytest.approx(unit(model.encode(TEXTS)), abs=1e-3)
    assert not encoder.gives_attention
    with pytest.raises(ModelError, match="no attention"):
        encoder.encode(windows(encoder), attention=True)


def test_a_model_with_no_attention_tags_by_embedrank_and_says_so(tmp_path, reference, caplog):
    model = saved(tmp_path, reference, "roformer")[1].name
    text = "Heat pumps replace gas boilers in old houses."
    found = keyphrases(text, model=model)
    assert found == keyphrases(text, model=model, method="embedrank") != []
    assert list(Enricher(Configuration(model=model)).enrich([Document(text=text)])[0].keyphrases) == found
    assert caplog.text.count("gives no attention") == 1


def test_a_network_with_rotary_positions_embeds_without_attention(tmp_path, reference):
    model, encoder = saved(tmp_path, reference, "roformer")
    assert not encoder.gives_attention
    assert embed_texts(encoder, TEXTS) == pytest.approx(unit(model.encode(TEXTS)), abs=1e-4)


def test_a_folder_with_no_model_gives_the_way_out(tmp_path):
    with pytest.raises(ModelError, match=r"cannot load the model .* --model"):
        load_encoder(tmp_path)


def test_the_multilingual_model_reads_russian_and_chinese():
    encoder = TorchEncoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    texts = [
        "Heat pumps save money",
        "Тепловые насосы экономят деньги",
        "热泵可以省钱",
        "Ягуар охотится ночью",
    ]
    english, russian, chinese, other = embed_texts(encoder, texts)
    assert min(english @ russian, english @ chinese) > 0.8 > 0.3 > russian @ other
    assert (encoder.window_size, encoder.gives_attention) == (126, True)


def test_a_model_gets_the_prefixes_of_its_family_and_a_floor_that_fits_it(tmp_path):
    texts = [
        "Heat pumps outsell gas boilers.", "Barn owls hunt mice.", "The port strike has ended.",
        "A new compiler was released.", "Wheat prices fell.", "The team won the cup.",
    ]  # fmt: skip
    with Index(tmp_path / "e5.db", model="intfloat/e5-small-v2") as index:
        index.ingest(texts)
        encoder = load_encoder("intfloat/e5-small-v2")
        theirs = encoder._model.encode(
            ["query: home heating", f"passage: {texts[0]}"], normalize_embeddings=True
        )
        ours = [embed_queries(encoder, ["home heating"])[0], embed_texts(encoder, texts[:1])[0]]
        assert np.vecdot(ours, theirs) == pytest.approx(1, abs=1e-4)
        assert index.search("medieval poetry").total == 0
        assert index.search("birds of prey", mode="semantic").hits[0].snippet == texts[1]


def test_a_model_that_overflows_at_half_precision_runs_at_full():
    encoder = TorchEncoder(DEFAULT_MODEL)
    encoder._network.encoder.layer[0].intermediate.dense.weight.data *= 30_000
    encoder._model.half()
    assert np.isfinite(embed_texts(encoder, ["Heat pumps save money."])).all()
    encoder._network.encoder.layer[0].intermediate.dense.weight.data *= np.inf
    with pytest.raises(ModelError, match=DEFAULT_MODEL):
        embed_texts(encoder, ["Heat pumps save money."])
