import json

import numpy as np
import pytest
from pycocotools.coco import COCO

from picsom.files.coco import Annotated, coco_json, drawn_outlines
from picsom.files.shapes import Instance, Shape

SQUARE = np.zeros((8, 12), bool)
SQUARE[2:6, 3:7] = True
CORNERS = [3, 2, 7, 2, 7, 6, 3, 6]
RUNS = [26, 4, 4, 4, 4, 4, 4, 4, 42]


def outlines_in(*annotations, **book):
    listed = [{"image_id": 1, "category_id": 2} | annotation for annotation in annotations]
    return drawn_outlines({"images": [{"id": 1, "width": 12, "height": 8}], "annotations": listed, **book})


def test_pycocotools_reads_each_object_at_the_pictures_size(tmp_path):
    objects = [
        ("kesä", Instance(Shape.of(SQUARE), 0.25)),
        ("kesä", Instance(Shape.of(~SQUARE), None, crowd=True)),
    ]
    images = [Annotated("empty.jpg", (12, 8), []), Annotated("a/b.jpg", (120, 80), objects)]
    (tmp_path / "coco.json").write_bytes(b"".join(coco_json(["other", "kesä"], images)))
    coco = COCO(tmp_path / "coco.json")
    guess, crowd = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["kesä"])))
    assert [image["file_name"] for image in coco.imgs.values()] == ["empty.jpg", "a/b.jpg"]
    assert (guess["bbox"], guess["area"], guess["score"], guess["iscrowd"]) == (
        [30, 20, 40, 40],
        1600,
        0.25,
        0,
    )
    assert ("score" in crowd, crowd["iscrowd"]) == (False, 1)
    for annotation, mask in (guess, SQUARE), (crowd, ~SQUARE):
        assert isinstance(annotation["segmentation"], list)
        assert np.array_equal(coco.annToMask(annotation)[5::10, 5::10], mask)


@pytest.mark.parametrize(
    "segmentation",
    [
        [CORNERS],
        CORNERS,
        [CORNERS, [1, 1, 2, 2]],
        {"size": [8, 12], "counts": RUNS},
        Shape.of(SQUARE).run_lengths,
    ],
)
def test_every_form_of_an_outline_gives_the_same_pixels(segmentation):
    [packed] = outlines_in({"segmentation": segmentation})[1, 2].objects
    assert np.array_equal(Shape.decoded(packed).mask(), SQUARE)


@pytest.mark.parametrize(
    "other",
    [
        {"segmentation": [CORNERS], "score": 0},
        {"segmentation": [CORNERS], "attributes": {"confidence": 0.9}},
        {"segmentation": [], "bbox": [1, 1, 2, 2]},
        {"bbox": [1, 1, 2, 2]},
    ],
)
def test_outline_is_not_a_persons_if_one_object_is_a_models_or_only_a_box(other):
    assert outlines_in({"segmentation": [CORNERS]}, other) == {}


def test_our_unapproved_exports_are_not_read_as_approved():
    assert (
        outlines_in({"segmentation": [CORNERS]}, info={"description": "Model-labelled masks from PicSOM"})
        == {}
    )
    objects = [("guessed", Instance(Shape.of(SQUARE), 0.5)), ("approved", Instance(Shape.of(SQUARE), None))]
    book = json.loads(b"".join(coco_json(["guessed", "approved"], [Annotated("a.jpg", (12, 8), objects)])))
    assert list(drawn_outlines(book)) == [(1, 2)]


@pytest.mark.parametrize(
    "segmentation",
    [
        "polygon",
        [[1, 2, 3]],
        [[1, 2, 3, 4]],
        [[None] * 6],
        [[np.inf, *CORNERS[1:]]],
        {"counts": RUNS},
        {"size": [8, 12], "counts": RUNS[:-1]},
        {"size": [8, 12], "counts": "j04"},
        {"size": [4, 4], "counts": Shape.of(SQUARE).run_lengths["counts"]},
        {"size": [10**6, 10**6], "counts": [10**12]},
    ],
)
def test_a_broken_outline_is_named_and_not_read(segmentation):
    drawn = outlines_in({"segmentation": segmentation})[1, 2]
    assert drawn.problem
    assert drawn.objects == []
