"""A torch module converted to OpenVINO: exact in float32, or faster and rougher in fewer bits."""

import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from classifiers.runtimes.base import OnPixels

# From one 8-bit image to the module's outputs. Safe to call from many threads.
Run = Callable[[np.ndarray], np.ndarray]

# In an 8-bit layer, this many inputs share a scale, chosen afresh for each image. That keeps margins as close as
# bfloat16 does; scales that are fixed ahead put them off by 4 or more. It divides most transformers' widths.
GROUP = 96


class Converted:
    def __init__(self, module: OnPixels, size: tuple[int, int], cores: int) -> None:
        # OpenVINO reports to its makers when it is imported, unless this package of its cannot be imported.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        import openvino

        example = torch.zeros((1, size[1], size[0], 3), dtype=torch.uint8)
        self._graph = openvino.convert_model(torch.export.export(module, (example,)), input=list(example.shape))
        self._core, self._cores = openvino.Core(), cores

    def exact(self) -> Run:
        return self._compile(self._graph, "f32")

    def approximations(self) -> Iterator[Run]:
        """Those that this processor has instructions for, the fastest first."""
        if "BF16" not in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
            return
        graph = self._graph.clone()
        if layers := _wide_layers(graph):
            for layer in layers:
                _to_eight_bits(layer)
            yield self._compile(graph, "bf16", group=GROUP)
        yield self._compile(self._graph, "bf16")

    def _compile(self, graph: Any, precision: str, group: int = 0) -> Run:
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(group),
            "NUM_STREAMS": self._cores,
            "INFERENCE_NUM_THREADS": self._cores,
            "ENABLE_CPU_PINNING": False,
        }
        network, own = self._core.compile_model(graph, "CPU", options), threading.local()

        def run(image: np.ndarray) -> np.ndarray:
            if not hasattr(own, "request"):
                own.request = network.create_infer_request()
            return own.request.infer(image[None])[0][0]

        return run


def _wide_layers(graph: Any) -> list[Any]:
    """The linear layers that are applied to every patch of the image, where transformers spend their time."""
    return [
        node
        for node in graph.get_ops()
        if node.get_type_name() == "MatMul"
        and node.get_attributes()["transpose_b"]
        and node.input_value(1).get_node().get_type_name() == "Constant"
        and len(shape := node.input(0).get_shape()) > 2
        and list(shape)[-1] % GROUP == 0
    ]


def _to_eight_bits(layer: Any) -> None:
    """Replace the weights by (byte - 128) × scale, a form that OpenVINO multiplies in integers."""
    from openvino import opset13 as ops

    weights = layer.input_value(1).get_node().get_data()
    scales = np.abs(weights).max(axis=-1, keepdims=True) / 127 + 1e-12
    stored, zero = (np.rint(weights / scales) + 128).astype(np.uint8), np.full(scales.shape, 128, np.uint8)
    centred = ops.subtract(ops.convert(ops.constant(stored), np.float32), ops.convert(ops.constant(zero), np.float32))
    layer.input(1).replace_source_output(ops.multiply(centred, ops.constant(scales)).output(0))
