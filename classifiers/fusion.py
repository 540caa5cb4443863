"""Rewrites a network for the CPU: the same arithmetic, in fewer and faster calls.

Each convolution absorbs the batch norm, residual sum and activation after it, and its weights are laid out once for
oneDNN instead of at every call. These are the kernels that torch.compile would pick, without its minute of compiling
or its need for a C++ compiler.
"""

import copy
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import fx, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_weights

_ACTIVATIONS: dict[Any, str] = {
    nn.ReLU: "relu",
    functional.relu: "relu",
    nn.Hardswish: "hardswish",
    functional.hardswish: "hardswish",
    nn.SiLU: "swish",
}


class _Convolution(nn.Module):
    def __init__(self, conv: nn.Conv2d, weight: torch.Tensor, bias: torch.Tensor | None, activation: str) -> None:
        super().__init__()
        self.geometry = (list(conv.padding), list(conv.stride), list(conv.dilation), conv.groups)
        self.kernel, self.offset, self.activation = weight, bias, activation

    def forward(self, x: torch.Tensor, residual: torch.Tensor | None = None) -> torch.Tensor:
        if not self.kernel.is_mkldnn:  # the best layout depends on the input's shape, which the first call tells
            self.kernel = torch.ops.mkldnn._reorder_convolution_weight(self.kernel, *self.geometry, list(x.shape))
        convolve = torch.ops.mkldnn._convolution_pointwise
        if residual is None:
            return convolve.default(x, self.kernel, self.offset, *self.geometry, self.activation, [], "")
        after = None if self.activation == "none" else self.activation
        return convolve.binary(x, residual, self.kernel, self.offset, *self.geometry, "add", 1.0, after, [], "")


class _Linear(nn.Module):
    def __init__(self, linear: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.kernel = torch.ops.mkldnn._reorder_linear_weight(linear.weight.data.to(dtype), 196)
        self.offset = None if linear.bias is None else linear.bias.data.to(dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise.default(
            x.to(self.kernel.dtype), self.kernel, self.offset, "none", [], ""
        )


def _trace(module: nn.Module) -> fx.GraphModule:
    """The module as a graph, without the layers that do nothing outside training."""
    traced = fx.symbolic_trace(module)
    for node in list(traced.graph.nodes):
        if _kind(traced, node) in (nn.Identity, nn.Dropout):
            node.replace_all_uses_with(node.args[0])
            traced.graph.erase_node(node)
    return traced


def fuse(module: nn.Module, dtype: torch.dtype) -> Callable[[torch.Tensor], torch.Tensor]:
    """A fused copy that computes in `dtype`, for one shape of float32 input. Call it once before threads share it.

    The first and last layers stay in float32: they are cheap, and rounding there does the most harm.
    """
    traced = _trace(module)
    graph = traced.graph
    layers: dict[str, Any] = {}
    weighted = [node for node in graph.nodes if _kind(traced, node) in (nn.Conv2d, nn.Linear)]
    for node in weighted:
        layer = traced.get_submodule(node.target)
        if isinstance(layer, nn.Linear):
            layers[node.target] = _Linear(layer, torch.float32 if node is weighted[-1] else dtype)
        elif _is_plain(layer):
            node.target = f"fused_{node.name}"
            layers[node.target] = _absorb(traced, node, layer, torch.float32 if node is weighted[0] else dtype)
    first = weighted[0]
    with graph.inserting_after(first):
        narrowed = graph.call_method("to", (first, dtype))
    first.replace_all_uses_with(narrowed, lambda user: user is not narrowed)
    for node in list(graph.nodes):
        if node.op == "get_attr" and not node.users:
            graph.erase_node(node)
        elif node.op in ("get_attr", "call_module") and node.target not in layers:
            layers[node.target] = copy.deepcopy(operator.attrgetter(node.target)(traced)).to(dtype)
    return fx.GraphModule(layers, graph).eval().forward


def _absorb(traced: fx.GraphModule, node: fx.Node, conv: Any, dtype: torch.dtype) -> _Convolution:
    """Take out of the graph what follows this convolution and can be done within it."""
    weight, bias, activation = conv.weight, conv.bias, "none"

    def follower() -> tuple[Any, Any]:
        user = next(iter(node.users)) if len(node.users) == 1 else None
        return user, user and _kind(traced, user)

    def swallow(user: fx.Node) -> None:
        user.replace_all_uses_with(node)
        node.graph.erase_node(user)

    user, kind = follower()
    if kind in (nn.BatchNorm2d, functional.batch_norm):
        weight, bias = fuse_conv_bn_weights(weight, bias, *_batch_norm(traced, user))
        swallow(user)
        user, kind = follower()
    # A squeeze-and-excitation or a pooled branch broadcasts its sum, which the kernel cannot; that fails the trial run.
    if kind in (operator.add, operator.iadd) and len(user.all_input_nodes) == 2:
        (residual,) = (other for other in user.all_input_nodes if other is not node)
        user.prepend(node)  # the residual may be computed after the convolution
        node.args = (node.args[0], residual)
        swallow(user)
        user, kind = follower()
    if kind in _ACTIVATIONS and (len(node.args) == 1 or _ACTIVATIONS[kind] == "relu"):
        activation = _ACTIVATIONS[kind]
        swallow(user)
    return _Convolution(conv, weight.data.to(dtype), None if bias is None else bias.data.to(dtype), activation)


def _batch_norm(traced: fx.GraphModule, node: Any) -> tuple[Any, ...]:
    """Mean, variance, epsilon, weight and bias. timm's norms with a built-in activation trace as a function call."""
    if node.op == "call_module":
        norm = traced.get_submodule(node.target)
        return norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
    inputs = (*node.args[1:], node.kwargs["weight"], node.kwargs["bias"])
    mean, variance, weight, bias = (operator.attrgetter(each.target)(traced) for each in inputs)
    return mean, variance, node.kwargs["eps"], weight, bias


def _is_plain(conv: nn.Module) -> bool:
    return conv.padding_mode == "zeros" and not isinstance(conv.padding, str)


def _kind(traced: fx.GraphModule, node: Any) -> Any:
    """The class of the layer, or the function, that a node calls."""
    if node.op == "call_module" and not node.target.startswith("fused_"):
        return type(traced.get_submodule(node.target))
    return node.target
