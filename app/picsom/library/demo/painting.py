"""Sample images: cut-outs from scikit-image's bundled photos, pasted on crops of others.

The polygons in outlines.json are model-labelled, by SAM 2.1. Things that have none are cut as ovals.
"""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from picsom.arrays import Bools

IMAGES = 300
SIZES = [(384, 256), (384, 256), (384, 288), (256, 352)]
UNTAGGED_SHARE = 0.3
"""So that there is something to review."""
PARENTS = {"cat": "animal", "horse": "animal", "motorcycle": "vehicle", "rocket": "vehicle"}
NEVER_TAGGED = "motorcycle"
"""So that the review starts one keyword from its name alone."""


@dataclass(frozen=True)
class Photo:
    file: str
    box: tuple[int, int, int, int] | None = None
    tint: tuple[str, str] | None = None
    """The darkest and the lightest colour, for a grey photo."""


@dataclass(frozen=True)
class Sample:
    path: str
    image: Image.Image
    masks: dict[str, Bools]
    """Where its ground and each of its things show, by their names."""
    is_tagged: bool


THINGS = {
    "cat": Photo("chelsea.png", (70, 0, 400, 295)),
    "astronaut": Photo("astronaut.png"),
    "coffee": Photo("coffee.png"),
    "motorcycle": Photo("motorcycle_left.png"),
    "rocket": Photo("rocket.jpg", (250, 110, 395, 420)),
    "helmet": Photo("astronaut.png"),
    "coin": Photo("coins.png", (302, 13, 368, 75), ("#2b1a00", "#ffe08a")),
    "horse": Photo("horse.png", tint=("#6b3a16", "#6b3a16")),
}
GROUNDS = {
    "grass": Photo("grass.png", tint=("#0c2a08", "#a5d66b")),
    "bricks": Photo("brick.png", tint=("#4a0f05", "#ffd9b8")),
    "gravel": Photo("gravel.png", tint=("#26221c", "#efe6d6")),
    "stars": Photo("hubble_deep_field.jpg"),
    "moon": Photo("moon.png", tint=("#05102c", "#d5e4ff")),
}


@cache
def _photo(source: Photo) -> Image.Image:
    with as_file(files("skimage") / "data" / source.file) as path, Image.open(path) as whole:
        photo = whole.crop(source.box).convert("RGB")
    return ImageOps.colorize(photo.convert("L"), *source.tint) if source.tint else photo


def _ground(name: str, size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    photo = _photo(GROUNDS[name])
    span = np.multiply(size, rng.uniform(0.6, 1.3))
    corner = rng.uniform(0, np.subtract(photo.size, span))
    return photo.resize(size, box=(corner[0], corner[1], corner[0] + span[0], corner[1] + span[1]))


@cache
def _cutout(name: str) -> Image.Image:
    photo, polygons = (
        _photo(THINGS[name]).copy(),
        json.loads((files(__package__) / "outlines.json").read_text()),
    )
    outline = Image.new("L", photo.size)
    if name in polygons:
        ImageDraw.Draw(outline).polygon(polygons[name], 255)
    elif name == "horse":  # a black silhouette
        outline = ImageOps.invert(_photo(Photo(THINGS[name].file)).convert("L"))
    else:
        ImageDraw.Draw(outline).ellipse((2, 2, photo.width - 3, photo.height - 3), 255)
    photo.putalpha(outline.filter(ImageFilter.GaussianBlur(1)))
    return photo.crop(outline.getbbox())


def _paste(image: Image.Image, name: str, place: float, share: float, rng: np.random.Generator) -> Bools:
    """``place`` is how far along the image's long side, and ``share`` how much of its short side."""
    side = round(min(image.size) * share)
    thing = ImageOps.contain(_cutout(name), (side, side), Image.Resampling.BILINEAR)
    thing = ImageEnhance.Brightness(thing).enhance(rng.uniform(0.85, 1.2))
    thing = ImageOps.mirror(thing) if rng.random() < 0.5 else thing
    thing = thing.rotate(rng.uniform(-12, 12), Image.Resampling.BILINEAR, expand=True)
    along = (place, rng.random()) if image.width > image.height else (rng.random(), place)
    left, top = (np.subtract(image.size, thing.size) * along).astype(int).tolist()
    image.paste(thing, (left, top), thing)
    mask = Image.new("L", image.size)
    mask.paste(thing.getchannel("A"), (left, top))
    return np.asarray(mask) > 127


def samples() -> Iterator[Sample]:
    """The same every time."""
    rng = np.random.default_rng(0)
    for number in range(IMAGES):
        ground = str(rng.choice(list(GROUNDS)))
        image = _ground(ground, SIZES[rng.integers(len(SIZES))], rng)
        masks = {ground: np.ones(image.size[::-1], bool)}
        things = rng.choice(list(THINGS), rng.choice([0, 1, 2], p=[0.05, 0.6, 0.35]), replace=False).tolist()
        for order, thing in enumerate(things):
            if len(things) == 1:
                mask = _paste(image, thing, rng.random(), rng.uniform(0.45, 0.85), rng)
            else:
                mask = _paste(image, thing, abs(order - rng.uniform(0, 0.1)), rng.uniform(0.45, 0.65), rng)
            masks = {name: below & ~mask for name, below in masks.items()} | {thing: mask}
        yield Sample(f"{ground}/{number:03}.jpg", image, masks, rng.random() > UNTAGGED_SHARE)


def keyword_of(name: str) -> str:
    return f"{PARENTS[name]}|{name}" if name in PARENTS else name


def paint_demo(folder: Path) -> Path:
    """Returns the images' keyword file, which is written last."""
    sheet = folder / "keywords.csv"
    if sheet.exists():
        return sheet
    rows = [("path", "keyword")]
    for sample in samples():
        (folder / sample.path).parent.mkdir(parents=True, exist_ok=True)
        sample.image.save(folder / sample.path, quality=90)
        if sample.is_tagged:
            rows += [(sample.path, keyword_of(name)) for name in sample.masks if name != NEVER_TAGGED]
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return sheet
