"""Descriptors that read a pretrained network's embedding of the image."""

import numpy as np

from picsom.descriptors.descriptor import Description, Descriptor, Scene
from picsom.models.embedding import pool


def _network_descriptor(name: str, title: str, dimensions: int) -> Descriptor:
    def describe(scene: Scene) -> Description:
        """The network's own whole-image vector, and the mean of the patch tokens under each segment."""
        embedding, segmentation = scene.embeddings[name], scene.segmentation
        leaves = pool(embedding.tokens, segmentation.labels, segmentation.leaves)
        shares = segmentation.under * segmentation.areas[: segmentation.leaves] / segmentation.areas[:, None]
        return Description(embedding.image, (shares @ leaves).astype(np.float32, copy=False))

    return Descriptor(name, title, dimensions, describe, pooled=True, network=name)


DINOV2 = _network_descriptor("dinov2", "DINOv2", 384)
SIGLIP = _network_descriptor("siglip", "SigLIP", 768)
