"""The one place where onnxruntime is imported and set up."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.models.allocator import give_back_freed_memory

# onnxruntime reads this as it is imported. Without it, it keeps a device id and reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Vectors = NDArray[np.float32]


class Network:
    """An ONNX graph that runs on its caller's thread. Safe to use from several threads at once."""

    def __init__(self, path: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With no pool of its own it never spins while idle, and callers choose how many cores to use.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # The higher levels fuse the normalisations into an operator that is several times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._session = onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
        give_back_freed_memory()

    def run(self, **inputs: NDArray[Any]) -> list[Vectors]:
        """The outputs for one text. In a batch, the 8-bit arithmetic would make each text depend on the others."""
        outputs = self._session.run(None, {name: values[None] for name, values in inputs.items()})
        return [output[0] for output in outputs]
