import io

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from painted_files import paint
from picsom.files.masks import Annotated, coco_json, cut_out_png, mask_png

CORNER = np.zeros((8, 12), bool)
CORNER[:4, 6:] = True


# pycocotools' own decoder warns under numpy 2.
@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_pycocotools_reads_the_masks_and_agrees_on_boxes_and_areas(tmp_path):
    generator = np.random.default_rng(0)
    masks = [generator.random((40, 60)) < share for share in (0.003, 0.5, 0.997, 1)]
    pictures = [Annotated(f"{number}.jpg", (60, 40), [("kesä", mask)]) for number, mask in enumerate(masks)]
    (tmp_path / "coco.json").write_bytes(b"".join(coco_json(["other", "kesä"], pictures)))
    coco = COCO(tmp_path / "coco.json")
    annotations = coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds(["kesä"])))
    for number, (annotation, mask) in enumerate(zip(annotations, masks, strict=True)):
        assert coco.imgs[annotation["image_id"]]["file_name"] == f"{number}.jpg"
        assert np.array_equal(coco.annToMask(annotation), mask)
        assert annotation["bbox"] == coco_masks.toBbox(annotation["segmentation"]).tolist()
        assert annotation["area"] == mask.sum()


def test_a_mask_is_black_and_white_at_the_pictures_size():
    mask = Image.open(io.BytesIO(mask_png(CORNER, (120, 80))))
    assert (mask.size, mask.getbbox()) == ((120, 80), (60, 0, 120, 40))
    assert np.unique(mask).tolist() == [0, 255]


def test_a_cut_out_holds_nothing_from_outside_its_mask():
    mask = CORNER.copy()
    mask[3, 6] = False
    picture = paint(size=(12, 8))
    cut_out = Image.open(io.BytesIO(cut_out_png(picture, mask)))
    assert cut_out.size == (6, 4)
    assert cut_out.getpixel((5, 0)) == (*picture.getpixel((11, 0)), 255)
    assert cut_out.getpixel((0, 3)) == (0, 0, 0, 0)
