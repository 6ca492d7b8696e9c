"""Descriptors turn an image and each of its segments into a vector."""

from picsom.descriptors.average import LAB, RGB
from picsom.descriptors.descriptor import Description, Descriptor, Scene
from picsom.descriptors.dominant import DOMINANT
from picsom.descriptors.edges import EDGES
from picsom.descriptors.fourier import FOURIER
from picsom.descriptors.layout import LAYOUT
from picsom.descriptors.moments import MOMENTS
from picsom.descriptors.networks import network_descriptor
from picsom.descriptors.scalable import SCALABLE
from picsom.descriptors.shape import SHAPE
from picsom.descriptors.texture import TEXTURE
from picsom.descriptors.zernike import ZERNIKE

__all__ = ["DESCRIPTORS", "Description", "Descriptor", "Scene", "network_descriptor"]

DESCRIPTORS: dict[str, Descriptor] = {
    descriptor.name: descriptor
    for descriptor in (
        RGB,
        LAB,
        MOMENTS,
        LAYOUT,
        DOMINANT,
        SCALABLE,
        TEXTURE,
        EDGES,
        SHAPE,
        FOURIER,
        ZERNIKE,
    )
}
"""Those that need no network."""
