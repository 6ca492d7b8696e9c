"""Cut images into segments and their hierarchy."""

from picsom.segmentation.segmenter import Segmenter, segment
from picsom.segmentation.tree import Segmentation

__all__ = ["Segmentation", "Segmenter", "segment"]
