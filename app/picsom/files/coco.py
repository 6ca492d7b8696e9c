"""Outlines in COCO JSON: write them, and read those that people have drawn."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as coco_masks

from picsom.files.shapes import Instance, PackedInstance, Size
from picsom.limits import MAX_DECODED_PIXELS

DESCRIPTION = "Outlines from PicSOM. Those with a score are model-labelled; the others are approved."
FIRST_DESCRIPTION = "Model-labelled masks from PicSOM"
"""Of the first release's exports, whose annotations have no score."""
MODEL_MARKS = ("score", "confidence")


class Annotated(NamedTuple):
    file_name: str
    size: Size
    """Of the upright image."""
    objects: Sequence[tuple[str, Instance]]
    """Each with its keyword."""


class Drawn(NamedTuple):
    """What a file outlines of one keyword in one image."""

    objects: list[PackedInstance]
    problem: str | None = None
    """Why the objects cannot be read."""


def coco_json(keywords: Iterable[str], images: Iterable[Annotated]) -> Iterator[bytes]:
    """One annotation for each object, as polygons."""
    categories = {keyword: number for number, keyword in enumerate(keywords, 1)}
    listed: list[dict[str, Any]] = []
    count = 0
    yield f'{{"info": {json.dumps({"description": DESCRIPTION})}, "licenses": [], "annotations": ['.encode()
    for file_name, size, objects in images:
        listed.append({"id": len(listed) + 1, "file_name": file_name, "width": size[0], "height": size[1]})
        for keyword, instance in objects:
            count += 1
            ids = {"id": count, "image_id": len(listed), "category_id": categories[keyword]}
            yield (b"," if count > 1 else b"") + json.dumps(ids | _annotation(instance, size)).encode()
    names = [{"id": number, "name": keyword} for keyword, number in categories.items()]
    yield f'], "images": {json.dumps(listed)}, "categories": {json.dumps(names)}}}\n'.encode()


def _annotation(instance: Instance, size: Size) -> dict[str, Any]:
    shape = instance.shape
    scale = np.divide(size, shape.size)
    box = np.array([(shape.left, shape.top), shape.pixels.shape[::-1]]) * scale
    return {
        "segmentation": [(polygon * size).round(1).ravel().tolist() for polygon in shape.polygons()],
        "bbox": box.round(1).ravel().tolist(),
        "area": round(shape.area * scale.prod()),
        "iscrowd": int(instance.crowd),
    } | ({} if instance.score is None else {"score": round(instance.score, 3)})


def drawn_outlines(coco: dict[str, Any]) -> dict[tuple[Any, Any], Drawn]:
    """By image id and category id. Left out where any of the objects is a model's, or is only a box."""
    if isinstance(info := coco.get("info"), dict) and info.get("description") == FIRST_DESCRIPTION:
        return {}
    images = {image["id"]: image for image in coco["images"]}
    groups = defaultdict(list)
    for annotation in coco["annotations"]:
        groups[annotation["image_id"], annotation.get("category_id")].append(annotation)
    return {
        ids: _drawn(annotations, images[ids[0]])
        for ids, annotations in groups.items()
        if ids[0] in images and all(one.get("segmentation") and not _is_models(one) for one in annotations)
    }


def _is_models(annotation: dict[str, Any]) -> bool:
    places = annotation, annotation.get("attributes")
    return any(
        isinstance(place, dict) and place.get(mark) is not None for place in places for mark in MODEL_MARKS
    )


def _drawn(annotations: list[dict[str, Any]], image: dict[str, Any]) -> Drawn:
    try:
        return Drawn([_packed(annotation, image) for annotation in annotations])
    except KeyError as error:
        return Drawn([], f"{error} is missing")
    except (TypeError, ValueError, OverflowError):
        return Drawn([], "it is neither polygons nor run lengths of the picture's size")


def _packed(annotation: dict[str, Any], image: dict[str, Any]) -> PackedInstance:
    """pycocotools trusts its input, so all of it is checked first."""
    stated = annotation["segmentation"]
    height, width = map(
        int, (image["height"], image["width"]) if isinstance(stated, list) else stated["size"]
    )
    if min(height, width) < 1 or height * width > MAX_DECODED_PIXELS:
        raise ValueError
    if isinstance(stated, list):
        encoded = _from_polygons(stated, height, width)
    else:
        encoded = _from_runs(stated["counts"], height, width)
    crowd = annotation.get("iscrowd") in (1, "1")
    return {"size": [height, width], "counts": encoded["counts"].decode(), "score": None, "crowd": crowd}


def _from_polygons(polygons: list[Any], height: int, width: int) -> Any:
    # Some tools write one polygon without the list around it, and some let corners stray outside.
    nested = polygons if isinstance(polygons[0], list) else [polygons]
    corners = [np.array(polygon, float).reshape(-1, 2) for polygon in nested]
    usable = [polygon.clip(0, (width, height)).ravel().tolist() for polygon in corners if len(polygon) > 2]
    if not usable or not np.isfinite(np.concatenate(corners)).all():
        raise ValueError
    return coco_masks.merge(coco_masks.frPyObjects(usable, height, width))


def _from_runs(counts: str | list[int], height: int, width: int) -> Any:
    if isinstance(counts, list):
        if sum(counts) != height * width or min(counts) < 0:
            raise ValueError
        return coco_masks.frPyObjects({"size": [height, width], "counts": counts}, height, width)
    if not re.fullmatch("[0-o]*[0-O]", counts):
        raise ValueError
    encoded = coco_masks.encode(coco_masks.decode({"size": [height, width], "counts": counts}))
    if encoded["counts"].decode() != counts:  # runs that stop short leave the rest undefined
        raise ValueError
    return encoded
