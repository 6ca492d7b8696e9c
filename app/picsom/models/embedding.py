"""What a network makes of a picture."""

from typing import NamedTuple

from picsom.arrays import Floats


class Embedding(NamedTuple):
    image: Floats
    """(dimensions,), float32: the network's own whole-image vector."""
    tokens: Floats
    """(rows, columns, dimensions), float32: a grid of patch vectors that covers the whole picture."""
