import io

import numpy as np
from PIL import Image

from painted_files import paint
from picsom.files.masks import cut_out_png


def test_a_cut_out_holds_nothing_from_outside_its_mask():
    mask = np.zeros((8, 12), bool)
    mask[:4, 6:] = True
    mask[3, 6] = False
    picture = paint(size=(12, 8))
    cut_out = Image.open(io.BytesIO(cut_out_png(picture, mask)))
    assert cut_out.size == (6, 4)
    assert cut_out.getpixel((5, 0)) == (*picture.getpixel((11, 0)), 255)
    assert cut_out.getpixel((0, 3)) == (0, 0, 0, 0)
