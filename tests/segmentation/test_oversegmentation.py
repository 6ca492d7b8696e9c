import numpy as np
import pytest
from skimage import color, data, measure

from picsom.segmentation.colour import to_hsv, to_lab
from picsom.segmentation.isodata import CLUSTERS, isodata
from picsom.segmentation.oversegmentation import edge_strength, moment_regions, specks

PHOTO = data.astronaut()[:400:4, ::4]
CUBE = np.stack(np.meshgrid(*[np.arange(0, 256, 15, dtype=np.uint8)] * 3), axis=-1).reshape(18, -1, 3)


def test_colour_spaces_agree_with_scikit_image():
    assert to_lab(CUBE) == pytest.approx(color.rgb2lab(CUBE), abs=0.02)
    assert to_hsv(CUBE) == pytest.approx(color.rgb2hsv(CUBE), abs=1e-6)


def test_isodata_finds_as_many_clusters_as_there_are():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=5000)
    points = np.array([[0, 0], [30, 0], [0, 50], [40, 40]])[truth] + rng.normal(0, 0.5, (5000, 2))
    clusters = isodata(points.astype(np.float32), resolution=2)
    assert len(set(clusters)) == len(set(zip(clusters, truth, strict=True))) == 4


def test_isodata_stops_at_the_papers_fifteen_clusters():
    points = np.random.default_rng(0).uniform(0, 100, (5000, 3)).astype(np.float32)
    assert len(set(isodata(points, resolution=2))) == CLUSTERS == 15


def test_edge_strength_is_about_one_at_a_step_from_black_to_white_and_zero_far_from_it():
    strength = edge_strength(np.repeat(np.float32([0, 100]), 20)[None].repeat(20, 0))
    assert strength[:, 19:21] == pytest.approx(1, abs=0.01)
    assert strength[:, :10] == pytest.approx(0, abs=1e-5)


def test_moment_regions_are_made_of_whole_tiles():
    labels = moment_regions(PHOTO).labels
    assert (labels == labels[::3, ::3].repeat(3, 0).repeat(3, 1)[:100, :128]).all()


def test_specks_join_each_pixel_to_its_most_alike_neighbour():
    features = np.random.default_rng(0).random((12, 15, 3), np.float32)
    labels = specks(features, rounds=1).labels
    groups = np.arange(labels.size).reshape(labels.shape)
    for here in np.ndindex(labels.shape):
        beside = [there for there in np.ndindex(labels.shape) if np.abs(np.subtract(here, there)).sum() == 1]
        distances = [np.linalg.norm(features[here] - features[there]) for there in beside]
        groups[groups == groups[here]] = groups[beside[np.argmin(distances)]]
    assert (measure.label(labels + 1, connectivity=1) == measure.label(groups + 1, connectivity=1)).all()
    assert labels.max() + 1 == len(np.unique(groups))
