"""Sample images: cut-outs from scikit-image's bundled photos, pasted on crops of others."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from picsom import models
from picsom.indexing.profiles import DEFAULT_PROFILE
from picsom.library.indexing.service import Plan
from picsom.library.library import Library

IMAGES = 300
SIZES = [(384, 256), (384, 256), (384, 288), (256, 352)]
UNTAGGED_SHARE = 0.2
"""So that there are keywords to suggest."""


@dataclass(frozen=True)
class Photo:
    file: str
    box: tuple[int, int, int, int] | None = None
    tint: tuple[str, str] | None = None
    """The darkest and the lightest colour, for a grey photo."""


THINGS = {
    "cat": Photo("chelsea.png", (70, 0, 400, 295)),
    "astronaut": Photo("astronaut.png", (120, 10, 330, 260)),
    "coffee": Photo("coffee.png", (70, 10, 490, 390)),
    "motorcycle": Photo("motorcycle_left.png", (90, 60, 700, 470)),
    "rocket": Photo("rocket.jpg", (250, 110, 395, 420)),
    "helmet": Photo("astronaut.png", (275, 340, 512, 512)),
    "coin": Photo("coins.png", (302, 13, 368, 75), ("#2b1a00", "#ffe08a")),
    "photographer": Photo("camera.png", (90, 50, 350, 290)),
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


def _paste(picture: Image.Image, name: str, place: float, share: float, rng: np.random.Generator) -> None:
    """``place`` is how far along the image's long side, and ``share`` how much of its short side."""
    side = round(min(picture.size) * share)
    thing = ImageOps.contain(_photo(THINGS[name]), (side, side))
    thing = ImageEnhance.Brightness(thing).enhance(rng.uniform(0.85, 1.2))
    outline = Image.new("L", thing.size)
    ImageDraw.Draw(outline).ellipse((2, 2, thing.width - 3, thing.height - 3), 255)
    thing.putalpha(outline.filter(ImageFilter.GaussianBlur(1)))
    thing = ImageOps.mirror(thing) if rng.random() < 0.5 else thing
    thing = thing.rotate(rng.uniform(-15, 15), Image.Resampling.BICUBIC)
    along = (place, rng.random()) if picture.width > picture.height else (rng.random(), place)
    left, top = (np.subtract(picture.size, thing.size) * along).astype(int).tolist()
    picture.paste(thing, (left, top), thing)


def paint_demo(folder: Path) -> Path:
    """The same images every time. Returns their keyword file, which is written last."""
    sheet = folder / "keywords.csv"
    if sheet.exists():
        return sheet
    rng = np.random.default_rng(0)
    rows = [("path", "keyword")]
    for number in range(IMAGES):
        ground = str(rng.choice(list(GROUNDS)))
        picture = _ground(ground, SIZES[rng.integers(len(SIZES))], rng)
        things = rng.choice(list(THINGS), rng.choice([0, 1, 2], p=[0.05, 0.6, 0.35]), replace=False).tolist()
        for place, thing in enumerate(things):
            if len(things) == 1:
                _paste(picture, thing, rng.random(), rng.uniform(0.5, 0.9), rng)
            else:
                _paste(picture, thing, abs(place - rng.uniform(0, 0.1)), rng.uniform(0.5, 0.68), rng)
        path = f"{ground}/{number:03}.jpg"
        (folder / ground).mkdir(parents=True, exist_ok=True)
        picture.save(folder / path, quality=90)
        if rng.random() > UNTAGGED_SHARE:
            rows += [(path, keyword) for keyword in (ground, *things)]
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return sheet


def demo_plan(library: Library, profile: str | None, say: Callable[[str], None]) -> Plan:
    """Paint the images inside the library's directory. Without the network's weights, do without them."""
    say("Getting the demo ready. The first time takes about half a minute.")
    if profile is None:
        profile = DEFAULT_PROFILE
        try:
            models.prepare(models.DINOV2, models.Runtime(library.settings.models, 1, library.settings.device))
        except models.ModelError:
            profile = "classic"
            say("The model cannot be fetched, so the demo uses the `classic` profile, which needs none.")
    folder = library.settings.library / "demo pictures"
    return Plan(folder, profile, paint_demo(folder))
