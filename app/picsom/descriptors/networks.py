"""Descriptors that read a pretrained network's embedding of the image."""

from functools import partial

import numpy as np

from picsom.descriptors.descriptor import Description, Descriptor, Scene
from picsom.models import Model


def network_descriptor(model: Model) -> Descriptor:
    describe = partial(_describe, model.name)
    return Descriptor(model.name, model.title, model.dimensions, describe, pooled=True, network=model)


def _describe(name: str, scene: Scene) -> Description:
    """The network's vectors of the whole image and of each leaf. A composite's is the mean of its leaves'."""
    embedding, segmentation = scene.embeddings[name], scene.segmentation
    leaves = embedding.regions(segmentation.labels, segmentation.leaves)
    shares = segmentation.under * segmentation.areas[: segmentation.leaves] / segmentation.areas[:, None]
    return Description(embedding.image, (shares @ leaves).astype(np.float32, copy=False))
