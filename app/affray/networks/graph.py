"""Building an ONNX graph from a network's published weights, with no need of PyTorch."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Weights and activations are rounded to 8 bits in blocks of this many. One scale for a whole
# matrix is quicker, but a transformer's few huge activations then drown all the others.
BLOCK = 256

Weights = Callable[[str], np.ndarray]  # by the name that `transformers` gives them
Operand = str | np.ndarray  # the name of another node's output, or a constant


class Graph:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._numbers = count()

    def node(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        output = f"{operator}_{next(self._numbers)}"
        inputs = [it if isinstance(it, str) else self._constant(it) for it in operands]
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, np.array(shape, np.int64))

    def slice(self, x: str, axis: int, start: int, stop: int) -> str:
        return self.node("Slice", x, *(np.array([it], np.int64) for it in (start, stop, axis)))

    def product(self, x: str, matrix: np.ndarray) -> str:
        """x Wᵀ, for a matrix of shape (out, in) that is kept in 8 bits."""
        rows, columns = matrix.shape
        blocks = matrix.reshape(rows, -1, BLOCK)
        scales = np.abs(blocks).max(axis=2).clip(1e-12) / 127
        levels = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        sizes = {"K": columns, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.node("MatMulNBits", x, levels, scales, domain="com.microsoft", **sizes)

    def linear(self, x: str, name: str) -> str:
        product = self.product(x, self.weights(f"{name}.weight"))
        return self.node("Add", product, self.weights(f"{name}.bias"))

    def layer_norm(self, x: str, name: str) -> str:
        scale, bias = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.node("LayerNormalization", x, scale, bias)

    def attention(self, queries: str, keys: str, values: str, name: str, heads: int) -> str:
        """Among the rows of each (length, width) matrix in a batch."""
        inputs = {"q": queries, "k": keys, "v": values}
        projected = [self.linear(x, f"{name}.{part}_proj") for part, x in inputs.items()]
        mixed = self.node("MultiHeadAttention", *projected, domain="com.microsoft", num_heads=heads)
        return self.linear(mixed, f"{name}.out_proj")

    def model(
        self, inputs: Mapping[str, tuple[type, Sequence[int | str]]], outputs: Mapping[str, str]
    ) -> onnx.ModelProto:
        """`inputs` have a type and a shape, in which a word stands for any length.

        `outputs` give public names to nodes' outputs.
        """
        named = [helper.make_node("Identity", [node], [name]) for name, node in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes, *named],
            "network",
            [
                helper.make_tensor_value_info(
                    name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape
                )
                for name, (kind, shape) in inputs.items()
            ],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _constant(self, array: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant_{next(self._numbers)}"))
        return self._constants[-1].name
