"""What a pretrained model consists of: its files, and the towers that are built from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from picsom.arrays import Floats, Pixels
from picsom.models.embedding import Embedding
from picsom.models.source import Source
from picsom.models.transformer import Grid, Tower

Files = Mapping[str, Path]
"""A source's files, fetched and checked, by their names."""


class ImageTower(Tower, Protocol):
    def grid(self, rgb: Pixels, patches: int) -> Grid:
        """How to cut the image, when about `patches` patches are wanted."""

    def tokens(self, rgb: Pixels, grid: Grid) -> Floats:
        """(tokens, width): the input of the first block."""

    def embedding(self, encoded: Floats, grid: Grid) -> Embedding:
        """From the output of the last block."""


class TextTower(Tower, Protocol):
    def tokens(self, text: str) -> Floats:
        """(tokens, width), as many for every text."""

    def vectors(self, encoded: Floats) -> Floats:
        """(texts, dimensions), of unit length, from (texts, tokens, width)."""


@dataclass(frozen=True)
class Model:
    name: str
    """Also the name of its descriptor, which libraries store."""
    title: str
    dimensions: int
    source: Source
    image_tower: Callable[[Files], ImageTower]
    text_tower: Callable[[Files], TextTower] | None = None
