"""A network that needs no download: each patch's colour, through one block that changes nothing."""

import numpy as np
from PIL import Image

from picsom.descriptors import network_descriptor
from picsom.indexing.profiles import SpacePair
from picsom.models import Model
from picsom.models.embedding import Embedding
from picsom.models.source import Source
from picsom.models.transformer import Block, Linear, Norm
from picsom.relevance.reduction import Recipe

WIDTH, GRID = 64, (8, 12)
FREQUENCIES = np.random.default_rng(0).normal(0, 0.01, (3, WIDTH)).astype(np.float32)


class ToyTower:
    name, gelu = "image", "tanh"

    def __init__(self, files):
        pass

    def blocks(self):
        def nothing(outputs=WIDTH):
            return Linear(np.zeros((WIDTH, outputs), np.float32), np.zeros(outputs, np.float32))

        norm = Norm(np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32))
        yield Block(norm, nothing(3 * WIDTH), nothing(), norm, nothing(), nothing())

    def grid(self, rgb, patches):
        return GRID

    def tokens(self, rgb, grid):
        colours = np.asarray(Image.fromarray(rgb).resize(grid[::-1], Image.Resampling.BOX))
        return np.sin(colours.reshape(-1, 3) @ FREQUENCIES)

    def embedding(self, encoded, grid):
        return Embedding(encoded.mean(axis=0), encoded.reshape(*grid, WIDTH))


def toy_pair(revision="1", tower=ToyTower, files=None):
    model = Model("toy", "Toy", WIDTH, Source("tests/toy", revision, files or {}), tower)
    recipe = Recipe(16, unit_length=True)
    return SpacePair(network_descriptor(model), images=recipe, segments=recipe)
