"""How much of its image's border a leaf holds: the cue that tells backgrounds from objects."""

import numpy as np

from picsom.arrays import Floats, Ints
from picsom.relevance.index import Index


def border_contact(index: Index, rows: Ints) -> Floats:
    """(rows, leaves): about what share of its image's border each leaf holds, judged by its box."""
    left, top, right, bottom = np.moveaxis(index.boxes[rows].astype(np.float32) / 255, 2, 0)
    upright = (bottom - top) * np.sum([left < 0.01, right > 0.99], axis=0, dtype=np.float32)
    level = (right - left) * np.sum([top < 0.01, bottom > 0.99], axis=0, dtype=np.float32)
    contact = (upright + level) * index.is_leaf(rows)
    return contact / contact.sum(1, keepdims=True).clip(1e-9)
