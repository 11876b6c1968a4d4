"""Convert the published weights to the files that `Encoder` reads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from core.models import model_files as files
from core.models.encoder import WORD_ROW

Weights = dict[str, NDArray[Any]]
_LAYERS = _HEADS = 12
_RUNTIME = "com.microsoft"
# Seven bits, since processors without VNNI overflow on eight.
_LARGEST_WEIGHT = 63


def convert(published: Path) -> dict[str, bytes]:
    weights = load_file(published)
    table = _word_table(weights["embeddings.word_embeddings.weight"])
    return {files.WORD_TABLE: table, files.GRAPH: _Graph(weights).serialised()}


def _word_table(vectors: NDArray[np.float32]) -> bytes:
    table = np.empty(len(vectors), WORD_ROW)
    table["scale"] = np.maximum(np.maximum(vectors.max(axis=1), -vectors.min(axis=1)), 1e-9) / 127
    vectors /= table["scale"][:, None]
    table["values"] = np.rint(vectors, out=vectors)
    return table.tobytes()


class _Graph:
    """BERT with mean pooling, in onnxruntime's fused 8-bit operators. It gives a text's vector, and each token's."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def serialised(self) -> bytes:
        hidden = self._embed()
        for layer in range(_LAYERS):
            hidden = self._layer(hidden, f"encoder.layer.{layer}")
        vector = self._apply("LpNormalization", self._apply("ReduceMean", hidden, axes=[1], keepdims=0))
        given = helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "length", files.DIMENSIONS])
        returned = helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, files.DIMENSIONS])
        each = helper.make_tensor_value_info(hidden, TensorProto.FLOAT, [1, "length", files.DIMENSIONS])
        graph = helper.make_graph(self._nodes, "encoder", [given], [returned, each], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def _embed(self) -> str:
        positions = self._weights["embeddings.position_embeddings.weight"][: files.LONGEST_INPUT]
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        length = self._apply("Shape", "words", start=1, end=2)
        used = self._apply("Slice", positions[None], np.array([0], np.int64), length, np.array([1], np.int64))
        return self._add_and_normalise("words", used, "embeddings")

    def _layer(self, hidden: str, name: str) -> str:
        projected = self._dense(hidden, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        parts = [f"{projected}.{part}" for part in range(3)]
        self._nodes.append(helper.make_node("Split", [projected], parts, axis=2))
        attended = self._apply("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=_HEADS)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        widened = self._apply("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._add_and_normalise(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, given: str, *names: str) -> str:
        matrix = np.concatenate([self._weights[f"{name}.weight"] for name in names]).T
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        scales = np.abs(matrix).max(axis=0) / np.float32(_LARGEST_WEIGHT)
        rounded = np.rint(matrix / scales).astype(np.int8)
        return self._apply("DynamicQuantizeMatMul", given, rounded, scales, "", bias, domain=_RUNTIME)

    def _add_and_normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._apply("LayerNormalization", self._apply("Add", first, second), scale, bias, epsilon=1e-12)

    def _apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name
