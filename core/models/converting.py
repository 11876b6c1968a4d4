"""Convert the published weights to the files that `Encoder` reads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper
from safetensors import deserialize

from core.models import model_files as files
from core.models.encoder import WORD_ROW

Weights = dict[str, NDArray[Any]]
HEADS = 12
_FIRST_POSITION = 2
_RUNTIME = "com.microsoft"
# Seven bits, since processors without VNNI overflow on eight.
_LARGEST_WEIGHT = 63


def convert(published: Path) -> dict[str, bytes]:
    weights = read_weights(published)
    return {
        files.WORD_TABLE: _word_table(weights["embeddings.word_embeddings.weight"]),
        files.LOWER_GRAPH: _lower_layers(weights),
        files.UPPER_GRAPH: _upper_layers(weights),
    }


def read_weights(published: Path) -> Weights:
    """The published tensors as float32. They are bfloat16, which is the upper half of one."""
    weights = {}
    for name, tensor in deserialize(published.read_bytes()):  # type: ignore[no-untyped-call]
        halves = np.frombuffer(tensor["data"], "<u2").reshape(tensor["shape"])
        weights[name] = np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)
    return weights


def _word_table(vectors: NDArray[np.float32]) -> bytes:
    table = np.empty(len(vectors), WORD_ROW)
    table["scale"] = np.maximum(np.maximum(vectors.max(axis=1), -vectors.min(axis=1)), 1e-9) / 127
    vectors /= table["scale"][:, None]
    table["values"] = np.rint(vectors, out=vectors)
    return table.tobytes()


def _lower_layers(weights: Weights) -> bytes:
    graph = Graph(weights)
    words = graph.input("words", TensorProto.FLOAT, files.DIMENSIONS)
    positions = weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:][: files.LONGEST_INPUT]
    positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    length = graph.apply("Shape", words, start=1, end=2)
    used = graph.apply("Slice", positions[None], np.array([0], np.int64), length, np.array([1], np.int64))
    return graph.serialise(graph.layers(graph.add_and_normalise(words, used, "embeddings"), range(files.SHARED_LAYERS)))


def _upper_layers(weights: Weights) -> bytes:
    """Gives the text's vector, which is its first token's. So the last layer leaves out the other tokens."""
    graph = Graph(weights)
    states = graph.input("states", TensorProto.FLOAT, files.DIMENSIONS)
    first = graph.first_token(graph.layers(states, range(files.SHARED_LAYERS, files.LAYERS - 1)), files.LAYERS - 1)
    return graph.serialise(graph.apply("LpNormalization", graph.apply("Flatten", first)))


class Graph:
    """Builds BERT's layers for one text at a time, from onnxruntime's fused 8-bit operators."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, kind: int, *shape: int) -> str:
        """Declare an input that has `shape` for each token."""
        self._inputs.append(helper.make_tensor_value_info(name, kind, [1, "length", *shape]))
        return name

    def serialise(self, *outputs: str) -> bytes:
        returned = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "layers", self._inputs, returned, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())

    def layers(self, hidden: str, numbers: range) -> str:
        for number in numbers:
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        return hidden

    def first_token(self, hidden: str, number: int) -> str:
        """What a layer makes of the first token alone, for a sixth of the work."""
        name, first = f"encoder.layer.{number}", self.apply("Gather", hidden, np.array([0], np.int64), axis=1)
        parts = [*self._projected(first, name, "query"), *self._projected(hidden, name, "key", "value")]
        return self._attended(first, name, parts)

    def _layer(self, hidden: str, name: str) -> str:
        return self._attended(hidden, name, self._projected(hidden, name, "query", "key", "value"))

    def _projected(self, hidden: str, name: str, *kinds: str) -> list[str]:
        projected = self._dense(hidden, *(f"{name}.attention.self.{kind}" for kind in kinds))
        parts = [f"{projected}.{kind}" for kind in kinds]
        self._nodes.append(helper.make_node("Split", [projected], parts, axis=2))
        return parts

    def _attended(self, hidden: str, name: str, parts: list[str]) -> str:
        attended = self.apply("MultiHeadAttention", *parts, domain=_RUNTIME, num_heads=HEADS)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self.add_and_normalise(attended, hidden, f"{name}.attention.output")
        widened = self.apply("Gelu", self._dense(hidden, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self.add_and_normalise(self._dense(widened, f"{name}.output.dense"), hidden, f"{name}.output")

    def _dense(self, given: str, *names: str) -> str:
        matrix = np.concatenate([self._weights[f"{name}.weight"] for name in names]).T
        bias = np.concatenate([self._weights[f"{name}.bias"] for name in names])
        scales = np.abs(matrix).max(axis=0) / np.float32(_LARGEST_WEIGHT)
        rounded = np.rint(matrix / scales).astype(np.int8)
        return self.apply("DynamicQuantizeMatMul", given, rounded, scales, "", bias, domain=_RUNTIME)

    def add_and_normalise(self, first: str, second: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.apply("LayerNormalization", self.apply("Add", first, second), scale, bias, epsilon=1e-12)

    def apply(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name
