import numpy as np

from model_reference import painted_picture
from picsom.descriptors.descriptor import Scene
from picsom.descriptors.networks import network_descriptor
from picsom.models import DINOV2, Runtime, load
from picsom.segmentation.tree import Segmentation


def test_every_segment_is_the_mean_of_the_tokens_under_its_mask():
    rgb = painted_picture()
    embedding = load(DINOV2, Runtime()).embed(rgb, patches=24)
    labels = np.zeros(rgb.shape[:2], np.uint8)
    labels[70:], labels[100:103, 50:52] = 1, 2
    segmentation = Segmentation(labels, np.array([[1, 2], [0, 3]], np.uint8))

    description = network_descriptor(DINOV2).describe(Scene(rgb, segmentation, {"dinov2": embedding}))

    by_pixel = embedding.tokens.repeat(40, axis=0).repeat(40, axis=1)
    expected = [by_pixel[segmentation.mask(node)].mean(axis=0, dtype=float) for node in range(5)]
    np.testing.assert_allclose(description.segments, expected, atol=1e-4)
    np.testing.assert_array_equal(description.image, embedding.image)
    assert description.image.shape == (DINOV2.dimensions,)
