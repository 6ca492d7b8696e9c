"""Paint small pictures whose content is known: one coloured thing on one ground."""

import csv

import numpy as np
from PIL import Image, ImageDraw

THINGS = {"red": (220, 30, 30), "yellow": (240, 220, 40), "purple": (140, 40, 180), "white": (250, 250, 250)}
GROUNDS = {"grass": (50, 140, 60), "water": (40, 90, 190), "soil": (90, 65, 45)}
SIZE = (96, 64)


def thing_box(seed):
    """Where the thing is, in fractions of the picture."""
    left, top = np.random.default_rng(seed).uniform(0.05, 0.45, 2).tolist()
    return left, top, left + 0.4, top + 0.5


def paint(thing="red", ground="grass", seed=0):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", SIZE, GROUNDS[ground])
    ImageDraw.Draw(image).ellipse(np.multiply(thing_box(seed), SIZE * 2).tolist(), THINGS[thing])
    pixels = np.asarray(image) + rng.normal(0, 3, (*SIZE[::-1], 3)) + rng.normal(0, 6, 3)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def paint_folder(folder, each=10):
    """`each` pictures of every thing on every ground, as GROUND/THING-SEED.png."""
    rows = [("path", "keyword")]
    scenes = [(thing, ground) for thing in THINGS for ground in GROUNDS] * each
    for seed, (thing, ground) in enumerate(scenes):
        path = f"{ground}/{thing}-{seed}.png"
        (folder / ground).mkdir(parents=True, exist_ok=True)
        paint(thing, ground, seed).save(folder / path)
        rows += [(path, thing), (path, ground)]
    with (folder.parent / "keywords.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder
