"""Writes an ONNX graph one operation at a time, at one precision."""

from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from picsom.arrays import Floats
from picsom.models.quantisation import quantise
from picsom.models.runtime import Precision

FUSED = "com.microsoft"
"""The domain of ONNX Runtime's own fused operations."""


class Linear(NamedTuple):
    weight: Floats
    """(inputs, outputs)"""
    bias: Floats
    """(outputs,)"""


class Graph:
    """Values are known by name. An array or a list stands for a constant."""

    def __init__(self, precision: Precision) -> None:
        self.precision = precision
        self.real = np.dtype(np.float16 if precision == "float16" else np.float32)
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, dtype: Any, shape: list[str | int]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, value: Any) -> str:
        """Floating-point values take the graph's precision."""
        array = np.asarray(value)
        name = f"constant{len(self._constants)}"
        self._constants.append(
            numpy_helper.from_array(array.astype(self.real) if array.dtype.kind == "f" else array, name)
        )
        return name

    def __call__(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{operation}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def cast(self, value: str, dtype: Any) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def exact_linear(self, value: str, linear: Linear) -> str:
        return self("Add", self("MatMul", value, linear.weight), linear.bias)

    def linear(self, value: str, linear: Linear) -> str:
        """As `exact_linear`, but in integers when the graph's precision is int8."""
        if self.precision != "int8":
            return self.exact_linear(value, linear)
        weight, scales = quantise(linear.weight)
        return self("DynamicQuantizeMatMul", value, weight, scales, "", linear.bias, domain=FUSED)

    def model(self, outputs: dict[str, str]) -> ModelProto:
        """`outputs` gives the value behind each float32 output, by the output's name."""
        results = [
            helper.make_node("Cast", [value], [name], to=TensorProto.FLOAT) for name, value in outputs.items()
        ]
        graph = helper.make_graph(
            self._nodes + results,
            "picsom",
            self._inputs,
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)
