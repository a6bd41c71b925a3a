"""The default model's network (BERT; Devlin et al., 2018), laid out again around its published int8 weights.

The published graph serves padded batches. For one window at a time it needs no mask and no shape
arithmetic, and without them a pass is about a tenth quicker.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

LAYERS, HEADS, WIDTH = 6, 12, 384
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "FusedMatMul", "Gelu")  # ONNX Runtime's own


class Weights(dict[str, Any]):
    """The published tensors by name. A matrix has only a number there, so it is named after its bias."""

    def __init__(self, published: onnx.GraphProto) -> None:
        super().__init__({tensor.name: numpy_helper.to_array(tensor) for tensor in published.initializer})
        for node in (node for node in published.node if node.op_type == "MatMulInteger"):
            layer, number = ".".join(node.name.split("/")[1:-1]), node.input[1].removesuffix("_quantized")
            for part in ("quantized", "scale", "zero_point"):
                self[f"{layer}.weight_{part}"] = self[f"{number}_{part}"]

    def quantized(self, layer: str) -> list[Any]:
        """The matrix, its scale and its zero point."""
        return [self[f"{layer}.weight_{part}"] for part in ("quantized", "scale", "zero_point")]

    def table(self, name: str) -> Any:
        rows, scale, zero = self.quantized(f"embeddings.{name}_embeddings")
        return (rows.astype(np.float32) - zero) * scale


def network(weights: Weights, *, attention_only: bool) -> onnx.ModelProto:
    """From a window's `embeddings` to its token vectors, and the attention of the last layer but
    one; or only to that."""
    graph = _Graph(weights)
    states, attention = graph.normalized("embeddings", "embeddings.LayerNorm"), []
    for number in range(LAYERS):
        layer = f"encoder.layer.{number}"
        is_last = attention_only and number == LAYERS - 2
        parts = ("query", "key") if is_last else ("query", "key", "value")
        query, key, *value = graph.by_head(states, [f"{layer}.attention.self.{part}" for part in parts])
        products = graph.add("FusedMatMul", query, key, transB=1, alpha=(WIDTH // HEADS) ** -0.5)
        attention.append(graph.add("Softmax", products))
        if is_last:
            return graph.model(attention[-1:])
        mixed = graph.add("MatMul", attention[-1], *value)
        mixed = graph.add(
            "Reshape", graph.add("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, -1, WIDTH])
        )
        states = graph.residual(states, mixed, f"{layer}.attention.output")
        widened = graph.add("Gelu", graph.dense(states, f"{layer}.intermediate.dense"))
        states = graph.residual(states, widened, f"{layer}.output")
    return graph.model([states, attention[-2]])


class _Graph:
    """Each step adds a node, and returns the name of its result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result, domain = f"value{len(self._nodes)}", "com.microsoft" if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def dense(self, values: str, *layers: str) -> str:
        """Several layers give their results side by side, so that the values are quantised once."""
        tensors = ([*self._weights.quantized(layer), self._weights[f"{layer}.bias"]] for layer in layers)
        joined = (np.concatenate(alike, axis=-1) for alike in zip(*tensors, strict=True))
        return self.add("DynamicQuantizeMatMul", values, *joined)

    def by_head(self, values: str, layers: list[str]) -> list[str]:
        """Each layer's result, shaped (1, heads, tokens, a head's width)."""
        shape = np.array([-1, len(layers), HEADS, WIDTH // HEADS])
        heads = self.add("Reshape", self.dense(values, *layers), shape)
        stacked = self.add("Transpose", heads, perm=[1, 2, 0, 3])
        self._nodes.append(helper.make_node("Split", [stacked], layers, axis=0))
        return layers

    def normalized(self, values: str, layer: str) -> str:
        gain, bias = self._weights[f"{layer}.weight"], self._weights[f"{layer}.bias"]
        return self.add("LayerNormalization", values, gain, bias, epsilon=1e-12)

    def residual(self, before: str, values: str, block: str) -> str:
        return self.normalized(
            self.add("Add", self.dense(values, f"{block}.dense"), before), f"{block}.LayerNorm"
        )

    def model(self, outputs: list[str]) -> onnx.ModelProto:
        described = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        given = helper.make_tensor_value_info("embeddings", onnx.TensorProto.FLOAT, [1, "tokens", WIDTH])
        graph = helper.make_graph(self._nodes, "encoder", [given], described, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)
