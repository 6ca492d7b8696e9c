"""DINOv2-small (Oquab et al.) as a graph, for any grid of patches."""

import numpy as np

from picsom.arrays import Floats
from picsom.models.graph import Graph, Linear
from picsom.models.transformer import Block, Weights, embed_patches, encode, normalise

BLOCKS = 12
PATCH = 14
TRAINED_SIDE = 37
"""Patches along each side of the grid that the position embeddings were learnt for."""
MEAN = np.array([0.485, 0.456, 0.406])
DEVIATION = np.array([0.229, 0.224, 0.225])


def image_tower(graph: Graph, weights: Weights) -> dict[str, str]:
    graph.input("pixels", np.uint8, ["batch", "height", "width", 3])
    embeddings = weights.under("embeddings")
    positions = embeddings["position_embeddings"][0]
    patches = embed_patches(graph, "pixels", embeddings.under("patch_embeddings.projection"), MEAN, DEVIATION)
    patches = graph("Add", patches, _resized_positions(graph, positions[1:]))
    batch = graph("Concat", graph("Shape", "pixels", end=1), [1, 1], axis=0)
    class_token = graph("Expand", embeddings["cls_token"] + positions[0], batch)
    tokens = graph("Concat", class_token, patches, axis=1)
    blocks = [_block(weights.under(f"encoder.layer.{number}")) for number in range(BLOCKS)]
    tokens = normalise(graph, encode(graph, tokens, blocks, "none"), weights.norm("layernorm"))
    return {
        "image": graph("Gather", tokens, 0, axis=1),
        "tokens": graph("Slice", tokens, [1], [np.iinfo(np.int64).max], [1]),
    }


def _resized_positions(graph: Graph, positions: Floats) -> str:
    """PyTorch's bicubic interpolation, as one small matrix for each axis: (patches, width)."""

    def interpolation(axis: int) -> str:
        patches = graph("Div", graph("Shape", "pixels", start=axis, end=axis + 1), PATCH)
        size = graph("Concat", patches, [TRAINED_SIDE], axis=0)
        return graph("Resize", np.eye(TRAINED_SIDE), "", "", size, mode="cubic", cubic_coeff_a=-0.75)

    width = positions.shape[1]
    rows = graph("MatMul", interpolation(1), positions.reshape(TRAINED_SIDE, -1))
    grid = graph("MatMul", interpolation(2), graph("Reshape", rows, [-1, TRAINED_SIDE, width]))
    return graph("Reshape", grid, [-1, width])


def _block(weights: Weights) -> Block:
    def scaled(name: str, layer_scale: str) -> Linear:
        linear, scale = weights.linear(name), weights[f"{layer_scale}.lambda1"]
        return Linear(linear.weight * scale, linear.bias * scale)

    return Block(
        attention_norm=weights.norm("norm1"),
        query=weights.linear("attention.attention.query"),
        key=weights.linear("attention.attention.key"),
        value=weights.linear("attention.attention.value"),
        attention_output=scaled("attention.output.dense", "layer_scale1"),
        mlp_norm=weights.norm("norm2"),
        expand=weights.linear("mlp.fc1"),
        contract=scaled("mlp.fc2", "layer_scale2"),
    )
