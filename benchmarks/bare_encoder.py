"""The floor for anything that encodes: the published int8 model on every token, and nothing else."""

import numpy as np
import onnxruntime
import tokenizers
from huggingface_hub import hf_hub_download

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WINDOW = 254


def bare_encoder():
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx"), options)
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def encode(text):
        start, *ids, end = tokenizer.encode(text).ids
        for part in np.array_split(ids, -(-len(ids) // WINDOW)) if ids else ():
            window = np.array([[start, *part, end]])
            session.run(
                None,
                {"input_ids": window, "attention_mask": np.ones_like(window), "token_type_ids": 0 * window},
            )

    return encode
