"""A transformer's blocks as an ONNX graph, from `tokens` to `encoded`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from picsom.models.quantisation import quantise
from picsom.models.runtime import Engine
from picsom.models.transformer import EPSILON, HEAD_WIDTH, Block, Linear, Norm

FUSED = "com.microsoft"
"""The domain of ONNX Runtime's own fused operations."""


class _Graph:
    """Collects operations. Values are known by name; an array stands for a constant."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.real = np.dtype(np.float16 if engine == "float16" else np.float32)
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, array: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(
            numpy_helper.from_array(array.astype(self.real) if array.dtype.kind == "f" else array, name)
        )
        return name

    def add(self, operation: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        results = [f"{operation}{len(self.nodes)}.{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(operation, names, results, **attributes))
        return results if outputs > 1 else results[0]

    def normalise(self, tokens: str, norm: Norm) -> str:
        return self.add("LayerNormalization", tokens, norm.gain, norm.bias, epsilon=EPSILON)

    def linear(self, values: str, linear: Linear) -> str:
        if self.engine == "int8":
            return self.add(
                "DynamicQuantizeMatMul", values, *quantise(linear.weight), "", linear.bias, domain=FUSED
            )
        return self.add("Add", self.add("MatMul", values, linear.weight), linear.bias)

    def block(self, tokens: str, block: Block, gelu: str) -> str:
        projections = self.linear(self.normalise(tokens, block.attention_norm), block.projections)
        parts = self.add("Split", projections, outputs=3, num_outputs=3, axis=2)
        heads = len(block.attention_norm.gain) // HEAD_WIDTH
        mixed = self.add("MultiHeadAttention", *parts, num_heads=heads, domain=FUSED)
        tokens = self.add("Add", tokens, self.linear(mixed, block.attention_output))
        hidden = self.linear(self.normalise(tokens, block.mlp_norm), block.expand)
        return self.add(
            "Add", tokens, self.contract(self.add("Gelu", hidden, approximate=gelu), block.contract)
        )

    def contract(self, hidden: str, linear: Linear) -> str:
        """All tokens are quantised with one scale, and a few have huge activations: even them out first."""
        if self.engine != "int8":
            return self.linear(hidden, linear)
        peaks = self.add("Max", self.add("ReduceMax", hidden, np.array([2])), np.array(1.0))
        product = self.linear(
            self.add("Div", hidden, peaks), Linear(linear.weight, np.zeros_like(linear.bias))
        )
        return self.add("Add", self.add("Mul", product, peaks), linear.bias)


def build_graph(blocks: Iterable[Block], gelu: str, engine: Engine) -> ModelProto:
    graph = _Graph(engine)
    tokens = graph.add("Cast", "tokens", to=helper.np_dtype_to_tensor_dtype(graph.real))
    for block in blocks:
        tokens = graph.block(tokens, block, gelu)
    return _model(graph, tokens)


def trial_graph() -> ModelProto:
    """One small product, to find out whether a device works."""
    graph = _Graph("float32")
    return _model(graph, graph.add("MatMul", "tokens", np.eye(2)))


def _model(graph: _Graph, tokens: str) -> ModelProto:
    graph.nodes.append(helper.make_node("Cast", [tokens], ["encoded"], to=TensorProto.FLOAT))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "count", "width"])]
        for name in ("tokens", "encoded")
    )
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
