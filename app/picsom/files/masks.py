"""Write where a keyword is: as a PNG mask, as a cut-out, or as a COCO annotation."""

import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from picsom.arrays import Bools


class Annotated(NamedTuple):
    file_name: str
    size: tuple[int, int]
    """Of the upright image."""
    masks: Iterable[tuple[str, Bools]]
    """Each keyword, and where it is at any resolution."""


def enlarge(mask: Bools, size: tuple[int, int]) -> Image.Image:
    """The mask at the image's size, 255 inside and 0 outside, with a smooth outline."""
    scaled = Image.fromarray(mask).convert("L").resize(size, Image.Resampling.BILINEAR)
    return scaled.point(lambda level: 255 * (level >= 128))


def mask_png(mask: Bools, size: tuple[int, int]) -> bytes:
    return _png(enlarge(mask, size))


def cut_out_png(image: Image.Image, mask: Bools) -> bytes:
    """The mask's bounding box of the image, transparent outside the mask."""
    alpha = enlarge(mask, image.size)
    box = alpha.getbbox()
    # Pixels outside are blanked too: a reader that ignores transparency must not reveal them.
    cut_out = Image.new("RGBA", alpha.crop(box).size)
    cut_out.paste(image.crop(box), mask=alpha.crop(box))
    return _png(cut_out)


def _png(image: Image.Image) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "PNG", compress_level=2)
    return stream.getvalue()


def coco_json(keywords: Iterable[str], pictures: Iterable[Annotated]) -> Iterator[bytes]:
    """One annotation for each image and keyword: a mask covers all the instances in an image."""
    categories = {keyword: number for number, keyword in enumerate(keywords, 1)}
    images: list[dict[str, Any]] = []
    annotations = 0
    yield b'{"info": {"description": "Model-labelled masks from PicSOM"}, "licenses": [], "annotations": ['
    for file_name, size, masks in pictures:
        images.append({"id": len(images) + 1, "file_name": file_name, "width": size[0], "height": size[1]})
        for keyword, mask in masks:
            annotations += 1
            ids = {"id": annotations, "image_id": len(images), "category_id": categories[keyword]}
            yield (b"," if annotations > 1 else b"") + json.dumps(ids | _region(enlarge(mask, size))).encode()
    listed = [{"id": number, "name": keyword} for keyword, number in categories.items()]
    yield f'], "images": {json.dumps(images)}, "categories": {json.dumps(listed)}}}\n'.encode()


def _region(mask: Image.Image) -> dict[str, Any]:
    by_column = np.asarray(mask.transpose(Image.Transpose.TRANSPOSE)).ravel() > 0
    changes = np.flatnonzero(np.diff(by_column, prepend=False))
    runs = np.diff(changes, prepend=0, append=len(by_column)).tolist()
    left, top, right, bottom = mask.getbbox() or (0, 0, 0, 0)
    return {
        "segmentation": {"size": [mask.height, mask.width], "counts": _compressed(runs)},
        "bbox": [left, top, right - left, bottom - top],
        "area": sum(runs[1::2]),
        "iscrowd": 0,
    }


def _compressed(runs: list[int]) -> str:
    """COCO's text for run lengths: five bits a character, lowest first, with a sixth for "more follow"."""
    letters = []
    for index, run in enumerate(runs):
        rest = run - runs[index - 2] if index > 2 else run
        more = True
        while more:
            bits, rest = rest & 0x1F, rest >> 5
            more = rest != (-1 if bits & 0x10 else 0)
            letters.append(chr(48 + bits + 0x20 * more))
    return "".join(letters)
