"""What every descriptor promises, and each invariance that the docs claim."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from painted_scenes import boot, disk, figure_scene, figure_vector, photo_scene, vectors, whole_scene
from picsom.descriptors import Scene
from picsom.indexing.profiles import PROFILES
from picsom.models.embedding import Embedding
from picsom.segmentation import Segmentation

DESCRIPTORS = {name: pair.descriptor for profile in PROFILES.values() for name, pair in profile.pairs.items()}
OF_PIXELS = [name for name, descriptor in DESCRIPTORS.items() if not descriptor.network]
OF_SHAPE = ["shape", "fourier", "zernike"]
OF_COLOUR_ALONE = ["rgb", "lab", "moments", "dominant", "scalable"]
ROWS, COLUMNS = np.indices((40, 56))

AWKWARD = {
    "one pixel": figure_scene((ROWS == 7) & (COLUMNS == 55)),
    "one row": figure_scene(ROWS == 0),
    "one column": figure_scene(COLUMNS == 9),
    "diagonal": figure_scene(ROWS == COLUMNS),
    "holed": figure_scene(disk(30) & ~disk(28)),
    "scattered": figure_scene((ROWS % 13 == 0) & (COLUMNS % 11 == 0)),
    "black": figure_scene(ROWS < 9, np.zeros((40, 56, 3), np.uint8)),
    "white": figure_scene(ROWS < 9, np.full((40, 56, 3), 255, np.uint8)),
    "one-pixel picture": whole_scene(np.full((1, 1, 3), 90, np.uint8)),
    "one-row picture": whole_scene(np.arange(90, dtype=np.uint8).reshape(1, 30, 3)),
}


def embedded(scene, descriptor):
    """Give a network's descriptor some tokens to pool."""
    tokens = np.random.default_rng(0).normal(size=(4, 5, descriptor.dimensions)).astype(np.float32)
    return replace(scene, embeddings={descriptor.name: Embedding(tokens[0, 0], tokens)})


def assert_well_formed(descriptor, scene):
    image, segments = descriptor.describe(embedded(scene, descriptor))
    assert image.shape == (descriptor.dimensions,)
    assert segments.shape == (scene.segmentation.nodes, descriptor.dimensions)
    assert image.dtype == segments.dtype == np.float32
    assert np.isfinite(np.vstack([image, segments]).astype(np.float16)).all()


@pytest.fixture(scope="module")
def photo():
    return photo_scene()


@pytest.mark.parametrize("name", DESCRIPTORS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_segments_get_finite_vectors(name, case):
    assert_well_formed(DESCRIPTORS[name], AWKWARD[case])


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9), fill=st.nothing()).filter(np.std))
def test_any_mask_gets_finite_vectors(mask):
    for descriptor in DESCRIPTORS.values():
        assert_well_formed(descriptor, figure_scene(mask))


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_leaves_of_a_photo_differ_and_repeat(name, photo):
    scene = embedded(photo, DESCRIPTORS[name])
    first = DESCRIPTORS[name].describe(scene).segments
    leaves = first[: scene.segmentation.leaves]
    assert len(np.unique(leaves, axis=0)) == len(leaves)
    assert_array_equal(DESCRIPTORS[name].describe(replace(scene)).segments, first)


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_pooled_says_whether_a_composite_is_the_mean_of_its_leaves(name, photo):
    tree, segments = (
        photo.segmentation,
        DESCRIPTORS[name].describe(embedded(photo, DESCRIPTORS[name])).segments,
    )
    means = tree.under * tree.areas[: tree.leaves] @ segments[: tree.leaves] / tree.areas[:, None]
    assert np.allclose(segments, means, atol=1e-5) == DESCRIPTORS[name].pooled


@pytest.mark.parametrize("name", OF_PIXELS)
def test_composite_is_described_like_a_leaf_of_the_same_pixels(name, photo):
    segments = vectors(name, photo)
    for node in range(photo.segmentation.leaves, photo.segmentation.nodes - 1):
        alone = figure_vector(name, photo.segmentation.mask(node), photo.rgb)
        assert_allclose(segments[node], alone, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("name", OF_PIXELS)
def test_image_vector_does_not_depend_on_the_segmentation(name, photo):
    assert_allclose(
        DESCRIPTORS[name].describe(photo).image, vectors(name, whole_scene(photo.rgb))[0], atol=1e-5
    )


@pytest.mark.parametrize("name", OF_PIXELS)
def test_moving_a_segment_with_its_rim_to_another_picture_changes_nothing(name, photo):
    here, there = photo.rgb, 255 - photo.rgb
    mask = np.zeros(here.shape[:2], bool)
    mask[10:50, 20:60] = disk(18, side=40)
    there[41:81, 55:95] = here[10:50, 20:60]
    moved = figure_vector(name, np.roll(mask, (31, 35), (0, 1)), there)
    assert_allclose(moved, figure_vector(name, mask, here), atol=1e-5)


@pytest.mark.parametrize("name", [*OF_COLOUR_ALONE, *OF_SHAPE])
@pytest.mark.parametrize("change", [np.rot90, np.fliplr])
def test_quarter_turns_and_mirrors_change_nothing(name, change, photo):
    tree = Segmentation(change(photo.segmentation.labels).copy(), photo.segmentation.merges)
    changed = vectors(name, Scene(change(photo.rgb).copy(), tree))
    # A contour is sampled from its topmost point, which moves.
    assert_allclose(changed, vectors(name, photo), atol=0.1 if name == "fourier" else 1e-4)


@pytest.mark.parametrize("name", [*OF_COLOUR_ALONE, "layout", "shape", "zernike"])
def test_doubling_the_picture_changes_nothing(name, photo):
    rgb, labels = (array.repeat(2, 0).repeat(2, 1) for array in (photo.rgb, photo.segmentation.labels))
    doubled = vectors(name, Scene(rgb, Segmentation(labels, photo.segmentation.merges)))
    assert_allclose(doubled, vectors(name, photo), atol=1e-3)


def change_in_shape(name, transform):
    """How far a transform moves the boot's vector, as a share of the way to a disk's."""
    original = figure_vector(name, boot())
    away = np.linalg.norm(figure_vector(name, disk(40)) - original)
    return np.linalg.norm(figure_vector(name, boot(transform)) - original) / away


@pytest.mark.parametrize("name", OF_SHAPE)
@pytest.mark.parametrize(("angle", "scale"), [(0.6, 1), (2.1, 1.7), (4, 0.7)])
def test_shapes_may_be_turned_and_scaled(name, angle, scale):
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    assert change_in_shape(name, scale * turn) < 0.12


def test_only_fourier_ignores_stretch_and_shear():
    changes = {name: change_in_shape(name, [[1.5, 0.6], [0, 0.8]]) for name in OF_SHAPE}
    assert changes.pop("fourier") < 0.12
    assert min(changes.values()) > 0.4


@pytest.mark.parametrize("name", ["texture", "edges", *OF_SHAPE])
def test_brightening_changes_nothing(name, photo):
    dim = photo.rgb // 2
    assert_allclose(vectors(name, replace(photo, rgb=dim + 100)), vectors(name, replace(photo, rgb=dim)))
