"""SigLIP 2 (Tschannen et al.): an image tower and a text tower whose vectors lie in one space."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from PIL import Image

from picsom.arrays import Floats, Pixels
from picsom.models.embedding import Embedding
from picsom.models.model import Files, Model
from picsom.models.source import WEIGHTS, Source
from picsom.models.transformer import BLOCKS, HEAD_WIDTH, Block, Grid, Linear, PatchProjection, Weights

TEXT_LENGTH = 64
PADDING, END = 0, 1
TOKENIZER = "tokenizer.model"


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

    def __init__(self, files: Files) -> None:
        super().__init__(Weights(files[WEIGHTS], "vision_model."))
        self._project = PatchProjection(
            self._weights.under("embeddings.patch_embedding"), [0.5] * 3, [0.5] * 3, Image.Resampling.BILINEAR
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
        whole = np.ones((1, len(tokens)), np.float32)
        return Embedding(self._pool(tokens, whole)[0], tokens.reshape(*grid, -1), self._pool)


class _AttentionPool:
    """One learnt query attends to all tokens. Being fixed, it is multiplied into the keys' weights."""

    def __init__(self, weights: Weights) -> None:
        query, key, value = np.split(weights["attention.in_proj_weight"], 3)
        query_bias, _, self._value_bias = np.split(weights["attention.in_proj_bias"], 3)
        probe = Linear(query.T, query_bias)(weights["probe"].ravel()) / math.sqrt(HEAD_WIDTH)
        by_head = (-1, HEAD_WIDTH, len(probe))
        self._logits = (probe[:, None] * key).reshape(by_head).sum(axis=1)
        self._values = value.reshape(by_head).swapaxes(1, 2)
        self._output, self._norm = weights.linear("attention.out_proj"), weights.norm("layernorm")
        self._expand, self._contract = weights.linear("mlp.fc1"), weights.linear("mlp.fc2")

    def __call__(self, tokens: Floats, cover: Floats) -> Floats:
        """(regions, dimensions), of unit length, from the share of each patch that each region covers.

        A region's attention is aᵢ ∝ exp(logitᵢ) · coverᵢ², so a cover of ones gives the model's own output.
        """
        logits = self._logits @ tokens.T
        attention = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(-40))[:, None] * cover**2
        attention /= attention.sum(axis=2, keepdims=True).clip(1e-30)
        by_head = attention @ tokens @ self._values
        pooled = self._output(by_head.swapaxes(0, 1).reshape(len(cover), -1) + self._value_bias)
        hidden = self._expand(self._norm(pooled))
        gate = (1 + np.tanh(math.sqrt(2 / math.pi) * hidden * (1 + 0.044715 * hidden * hidden))) / 2
        return _unit(pooled + self._contract(hidden * gate))


class SiglipText(_SiglipTower):
    name = "text"

    def __init__(self, files: Files) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__(Weights(files[WEIGHTS], "text_model."))
        self._tokenizer = SentencePieceProcessor(model_proto=files[TOKENIZER].read_bytes())
        self._final_norm, self._head = self._weights.norm("final_layer_norm"), self._weights.linear("head")

    def tokens(self, text: str) -> Floats:
        """Cut or padded to the length that the model was trained on. It was trained on lower case."""
        pieces = [*self._tokenizer.encode(text.lower())[: TEXT_LENGTH - 1], END]
        pieces += [PADDING] * (TEXT_LENGTH - len(pieces))
        return self._weights.rows("embeddings.token_embedding.weight", pieces) + self._positions

    def vectors(self, encoded: Floats) -> Floats:
        return _unit(self._head(self._final_norm(encoded[:, -1])))


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


SIGLIP = Model(
    "siglip",
    "SigLIP 2",
    768,
    Source(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        {
            WEIGHTS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
            TOKENIZER: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
        },
    ),
    SiglipImage,
    SiglipText,
)
