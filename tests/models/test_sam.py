"""These need the `sam` extra, which the usual checks do not install."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from picsom.models import Runtime, sam

pytestmark = pytest.mark.skipif(not sam.is_installed(), reason="The sam extra is not installed")

DISKS = [(0.1, 0.2, 0.4, 0.65), (0.38, 0.3, 0.68, 0.75)]


def test_box_or_point_gives_one_of_two_touching_objects():
    size = (600, 400)
    picture, labels = Image.new("RGB", size, (50, 140, 60)), Image.new("L", size)
    for number, (box, colour) in enumerate(zip(DISKS, ["red", "orange"], strict=True), 1):
        ImageDraw.Draw(picture).ellipse(np.multiply(box, size * 2).tolist(), colour)
        ImageDraw.Draw(labels).ellipse(np.multiply(box, size * 2).tolist(), number)
    model = sam.load(Runtime())
    features = model.encode(picture)
    for number, box in enumerate(DISKS, 1):
        for prompt in box, ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2):
            found = np.asarray(Image.fromarray(model.logits(features, prompt)).resize(size)) > 0
            true = np.asarray(labels) == number
            assert (found & true).sum() / (found | true).sum() > 0.93
