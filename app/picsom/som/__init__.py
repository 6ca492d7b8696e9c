"""The tree-structured self-organising map (Koikkalainen), as PicSOM uses it."""

from picsom.som.grid import Grid
from picsom.som.schedule import FAST, PAPER, Schedule
from picsom.som.tree import TreeSom, depth_for

__all__ = ["FAST", "PAPER", "Grid", "Schedule", "TreeSom", "depth_for"]
