"""The pre-norm transformer that DINOv2 and both towers of SigLIP share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from picsom.arrays import Floats
from picsom.models.graph import FUSED, Graph, Linear

HEAD_WIDTH = 64
EPSILON = 1e-6


class Norm(NamedTuple):
    gain: Floats
    bias: Floats


class Block(NamedTuple):
    attention_norm: Norm
    query: Linear
    key: Linear
    value: Linear
    attention_output: Linear
    mlp_norm: Norm
    expand: Linear
    contract: Linear


@dataclass(frozen=True)
class Weights:
    """A checkpoint's tensors below one prefix, in PyTorch's layout."""

    tensors: Mapping[str, Floats]
    prefix: str = ""

    def __getitem__(self, name: str) -> Floats:
        return self.tensors[self.prefix + name]

    def under(self, name: str) -> "Weights":
        return Weights(self.tensors, f"{self.prefix}{name}.")

    def linear(self, name: str) -> Linear:
        return Linear(self[f"{name}.weight"].T, self[f"{name}.bias"])

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])


def embed_patches(graph: Graph, pixels: str, projection: Weights, mean: Floats, deviation: Floats) -> str:
    """uint8 (batch, height, width, 3) to (batch, patches, width). The pixels' statistics are for 0 to 1."""
    kernel = projection["weight"]
    standard = graph("Mul", graph("Sub", graph.cast(pixels, graph.real), 255 * mean), 1 / (255 * deviation))
    planes = graph("Transpose", standard, perm=[0, 3, 1, 2])
    patches = graph("Conv", planes, kernel, projection["bias"], strides=kernel.shape[2:])
    return graph("Transpose", graph("Reshape", patches, [0, 0, -1]), perm=[0, 2, 1])


def normalise(graph: Graph, tokens: str, norm: Norm) -> str:
    return graph("LayerNormalization", tokens, norm.gain, norm.bias, epsilon=EPSILON)


def encode(graph: Graph, tokens: str, blocks: Sequence[Block], gelu: Literal["none", "tanh"]) -> str:
    """Pass (batch, tokens, width) through the blocks. `gelu` names the activation's approximation."""
    for block in blocks:
        normal = normalise(graph, tokens, block.attention_norm)
        parts = [graph.linear(normal, part) for part in (block.query, block.key, block.value)]
        mixed = graph(
            "MultiHeadAttention", *parts, num_heads=len(block.query.bias) // HEAD_WIDTH, domain=FUSED
        )
        tokens = graph("Add", tokens, graph.linear(mixed, block.attention_output))
        hidden = graph.linear(normalise(graph, tokens, block.mlp_norm), block.expand)
        tokens = graph("Add", tokens, graph.linear(graph("Gelu", hidden, approximate=gelu), block.contract))
    return tokens
