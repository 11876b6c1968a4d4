"""The judge in torch, its losses, and its export to the graph that memtray runs."""

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from core.models import judge
from core.models.converting import HEADS, Graph
from core.models.model_files import DIMENSIONS, LAYERS, SHARED_LAYERS
from core.models.windows import GAPS, Part

TRAINED = range(SHARED_LAYERS, LAYERS)
IMPOSSIBLE = -1e4
# Tokens of a message that is only known to hold something lasting somewhere.
LASTING_TOKENS = 8
# A shift is added to a unit vector, so it must start small.
SHIFT_SCALE = 0.02
# In a search, "nothing here" competes as if it were a statement with this cosine.
SHARPNESS, NOTHING = 20, 0.25
# A layer's weights, as the exported graph orders and joins them.
EXPORTED = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("attention.output.LayerNorm",),
    ("intermediate.dense",),
    ("output.dense",),
    ("output.LayerNorm",),
)


class Network(nn.Module):
    """The encoder's upper layers, under their published names, with a role for each token and three heads."""

    def __init__(self, published):
        super().__init__()
        prefixes = tuple(f"encoder.layer.{number}." for number in TRAINED)
        self.names = [name for name in published if name.startswith(prefixes)]
        self.names.sort()
        self.layers = nn.ParameterList(torch.tensor(published[name]) for name in self.names)
        self.parts = nn.Parameter(torch.randn(len(Part), DIMENSIONS) * 0.1)
        self.gaps = nn.Parameter(torch.randn(len(Part), GAPS, DIMENSIONS) * 0.1)
        self.each = nn.Linear(DIMENSIONS, judge.TOKEN_COLUMNS)
        self.whole = nn.Linear(DIMENSIONS, judge.NEWS_COLUMNS.stop)
        self.shift = nn.Linear(DIMENSIONS, DIMENSIONS)
        for values in self.shift.parameters():
            nn.init.zeros_(values)

    def role_table(self):
        return (self.parts[:, None] + self.gaps).flatten(0, 1)

    def forward(self, states, roles, present):
        weights = dict(zip(self.names, self.layers, strict=True))
        hidden = states + functional.embedding(roles, self.role_table())
        for number in TRAINED:
            hidden = self.layer(hidden, present, weights, f"encoder.layer.{number}")
        mean = (hidden * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        return self.each(hidden), self.whole(mean), self.shift(mean) * SHIFT_SCALE

    def layer(self, hidden, present, weights, layer):
        def dense(given, name):
            return functional.linear(given, weights[f"{layer}.{name}.weight"], weights[f"{layer}.{name}.bias"])

        def add_and_normalise(given, skipped, name):
            change = dense(given, f"{name}.dense")
            if self.training:
                # Dropout, with one mask for all of a text's tokens: drawing one for each costs a tenth of the time.
                change = change * functional.dropout(torch.ones(len(change), 1, DIMENSIONS), 0.05)
            scale, bias = (weights[f"{layer}.{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
            return functional.layer_norm(change + skipped, (DIMENSIONS,), scale, bias, 1e-12)

        heads = [
            dense(hidden, f"attention.self.{part}").unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        ]
        # On such short texts, the fused kernel's backward pass would take a third of the training time.
        with sdpa_kernel(SDPBackend.MATH), torch.autocast("cpu", enabled=False):
            attended = functional.scaled_dot_product_attention(*heads, present[:, None, None])
        hidden = add_and_normalise(attended.transpose(1, 2).flatten(2), hidden, "attention.output")
        return add_and_normalise(functional.gelu(dense(hidden, "intermediate.dense")), hidden, "output")

    def export(self):
        def plain(tensor):
            return tensor.detach().numpy()

        def head(given, linear):
            return graph.apply("Add", graph.apply("MatMul", given, plain(linear.weight).T), plain(linear.bias))

        graph = Graph({name: plain(tensor) for name, tensor in zip(self.names, self.layers, strict=True)})
        states = graph.input("states", TensorProto.FLOAT, DIMENSIONS)
        roles = graph.apply("Gather", plain(self.role_table()), graph.input("roles", TensorProto.INT64))
        hidden = graph.layers(graph.apply("Add", states, roles), TRAINED)
        mean = graph.apply("ReduceMean", hidden, axes=[1], keepdims=0)
        shift = graph.apply("Mul", head(mean, self.shift), np.array([SHIFT_SCALE], np.float32))
        return graph.serialise(head(hidden, self.each), head(mean, self.whole), shift)

    @torch.no_grad()
    def load_exported(self, path):
        """The reverse of `export`, but for its rounding."""
        graph = onnx.load(path).graph
        constants = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
        given = ([constants[name] for name in node.input if name in constants] for node in graph.node)
        stored, weights = filter(None, given), dict(zip(self.names, self.layers, strict=True))
        self.parts.zero_()
        self.gaps.copy_(next(stored)[0].view_as(self.gaps))
        for number in TRAINED:
            for names in EXPORTED:
                *matrix, bias = next(stored)
                weight = (matrix[0] * matrix[1]).T if len(matrix) == 2 else matrix[0]
                for part, values in (("weight", weight), ("bias", bias)):
                    for name, piece in zip(names, values.chunk(len(names)), strict=True):
                        weights[f"encoder.layer.{number}.{name}.{part}"].copy_(piece)
        heads = (values for (values,) in stored if values.numel() > 1)
        for head in (self.shift, self.each, self.whole):
            head.weight.copy_(next(heads).T)
            head.bias.copy_(next(heads))


def padded(arrays):
    longest = max(map(len, arrays))
    out = np.zeros((len(arrays), longest, *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(out, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(out)


def among(scores, allowed, smoothing=0.02):
    """Minus the log probability of the allowed labels together, or zero where none is given."""
    logs = scores.log_softmax(-1)
    loss = -logs.masked_fill(allowed == 0, IMPOSSIBLE).logsumexp(-1) - smoothing * logs.mean(-1)
    return loss * allowed.any(-1)


def search_loss(shift, search):
    """Each wanted statement must beat the others and "nothing". If none is wanted, "nothing" must beat them all."""
    query, among, wanted = map(torch.from_numpy, search)
    scores = SHARPNESS * (among @ functional.normalize(query + shift, dim=0) - NOTHING)
    rivals = functional.pad(scores[~wanted], (0, 1)).logsumexp(0)
    return functional.softplus(rivals - scores[wanted]).mean() if wanted.any() else 0.5 * rivals


def losses(network, encoder, batch):
    """The summed loss of each kind of question. The shared layers run in 8 bits, exactly as they do in memtray."""
    states = padded([encoder.shared_states(case.window.ids) for case in batch])
    roles = padded([np.array(case.window.roles) for case in batch])
    present = padded([np.ones(len(case.window.roles), bool) for case in batch])
    with torch.autocast("cpu", torch.bfloat16):
        each, whole, shifts = (scores.float() for scores in network(states, roles, present))
    wanted, weight = padded([case.each for case in batch]), padded([case.weights for case in batch])
    answers = torch.from_numpy(np.stack([case.whole for case in batch]))

    def yes_or_no(column):
        """Targets are 1 for yes, -1 for no and 0 for unknown."""
        return functional.softplus(-each[..., column] * wanted[..., column]) * wanted[..., column].abs()

    marks, allowed = each[..., judge.MARK_COLUMNS], wanted[..., judge.MARK_COLUMNS]
    # Mistaking one kind of lasting statement for another matters less than mistaking it for no statement.
    lasting = torch.zeros_like(allowed)
    lasting[..., 1:7] = allowed[..., 1:7].amax(-1, keepdim=True)
    coarse = among(marks, torch.maximum(allowed, lasting))
    found = {
        "marks": ((0.7 * coarse + 0.3 * among(marks, allowed)) * weight).sum(),
        "applies": 0.2 * (among(each[..., judge.APPLIES_COLUMNS], wanted[..., judge.APPLIES_COLUMNS]) * weight).sum(),
        "core": 0.4 * (yes_or_no(judge.CORE_COLUMN) * weight).sum(),
        "subject": 0.6 * (yes_or_no(judge.SUBJECT_COLUMN) * weight).sum(),
        "fresh": 0.15 * (yes_or_no(judge.FRESH_COLUMN) * (1 + (wanted[..., judge.FRESH_COLUMN] > 0))).sum(),
        "relation": 2 * among(whole[:, judge.RELATION_COLUMNS], answers[:, judge.RELATION_COLUMNS]).sum(),
        "need": 0.7 * among(whole[:, judge.NEED_COLUMNS], answers[:, judge.NEED_COLUMNS]).sum(),
        "news": 0.5 * among(whole[:, judge.NEWS_COLUMNS], answers[:, judge.NEWS_COLUMNS]).sum(),
    }
    found["search"] = torch.zeros(())
    for row, case in enumerate(batch):
        if case.search:
            found["search"] = found["search"] + 0.7 * search_loss(shifts[row], case.search)
        if case.lasting_somewhere:
            own = marks[row, case.window.first :][: len(case.window.judged)].log_softmax(-1)[:, 1:7].logsumexp(-1)
            found["marks"] = found["marks"] - own.topk(min(LASTING_TOKENS, len(own))).values.mean()
    return found
