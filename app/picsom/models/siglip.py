"""SigLIP (Zhai et al.): an image tower and a text tower whose vectors lie in one space."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from picsom.arrays import Floats, Pixels
from picsom.errors import InputError
from picsom.models.embedding import Embedding
from picsom.models.transformer import BLOCKS, HEAD_WIDTH, Block, Grid, Linear, PatchProjection, Weights

TEXT_LENGTH = 64
END = 1
"""The piece that ends a text, and pads it."""


class _SiglipTower:
    gelu: Literal["none", "tanh"] = "tanh"

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._positions = weights["embeddings.position_embedding.weight"]

    def blocks(self) -> Iterator[Block]:
        for number in range(BLOCKS):
            layer = self._weights.under(f"encoder.layers.{number}")
            yield Block(
                attention_norm=layer.norm("layer_norm1"),
                projections=layer.under("self_attn").linear("q_proj", "k_proj", "v_proj"),
                attention_output=layer.linear("self_attn.out_proj"),
                mlp_norm=layer.norm("layer_norm2"),
                expand=layer.linear("mlp.fc1"),
                contract=layer.linear("mlp.fc2"),
            )


class SiglipImage(_SiglipTower):
    name = "image"

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights.under("vision_model"))
        self._project = PatchProjection(
            self._weights.under("embeddings.patch_embedding"), [0.5] * 3, [0.5] * 3
        )
        self._final_norm = self._weights.norm("post_layernorm")
        self._pool = _AttentionPool(self._weights.under("head"))

    def grid(self, rgb: Pixels, patches: int) -> Grid:
        """Always the square that the model was trained on, with images stretched to it."""
        side = math.isqrt(len(self._positions))
        return side, side

    def tokens(self, rgb: Pixels, grid: Grid) -> Floats:
        return self._project(rgb, grid) + self._positions

    def embedding(self, encoded: Floats, grid: Grid) -> Embedding:
        tokens = self._final_norm(encoded)
        return Embedding(self._pool(tokens), tokens.reshape(*grid, -1))


class _AttentionPool:
    """One learnt query attends to all tokens. Being fixed, it is multiplied into the keys' weights."""

    def __init__(self, weights: Weights) -> None:
        query, key, value = np.split(weights["attention.in_proj_weight"], 3)
        query_bias, _, self._value_bias = np.split(weights["attention.in_proj_bias"], 3)
        probe = Linear(query.T, query_bias)(weights["probe"].ravel()) / math.sqrt(HEAD_WIDTH)
        by_head = (-1, HEAD_WIDTH, len(probe))
        self._logits = (probe[:, None] * key).reshape(by_head).sum(axis=1)
        self._values = value.reshape(by_head)
        self._output, self._norm = weights.linear("attention.out_proj"), weights.norm("layernorm")
        self._expand, self._contract = weights.linear("mlp.fc1"), weights.linear("mlp.fc2")

    def __call__(self, tokens: Floats) -> Floats:
        logits = self._logits @ tokens.T
        shares = np.exp(logits - logits.max(axis=1, keepdims=True))
        means = shares @ tokens / shares.sum(axis=1, keepdims=True)
        pooled = self._output((self._values @ means[:, :, None]).ravel() + self._value_bias)
        hidden = self._expand(self._norm(pooled))
        gate = (1 + np.tanh(math.sqrt(2 / math.pi) * (hidden + 0.044715 * hidden**3))) / 2
        return pooled + self._contract(hidden * gate)


class SiglipText(_SiglipTower):
    name = "text"

    def __init__(self, weights: Weights, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        super().__init__(weights.under("text_model"))
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._vocabulary = self._weights["embeddings.token_embedding.weight"]
        self._final_norm, self._head = self._weights.norm("final_layer_norm"), self._weights.linear("head")

    def tokens(self, text: str) -> Floats:
        """Cut or padded to the length that the model was trained on."""
        pieces = self._tokenizer.encode(text, add_special_tokens=False).ids[: TEXT_LENGTH - 1]
        if not pieces:
            raise InputError("There are no words to search for.")
        return self._vocabulary[pieces + [END] * (TEXT_LENGTH - len(pieces))] + self._positions

    def vector(self, encoded: Floats) -> Floats:
        vector = self._head(self._final_norm(encoded[-1]))
        return vector / np.linalg.norm(vector)
