"""Fit the test of "visibly the same": edits of real pictures must pass it, and other pictures must not.

    python benchmarks/likeness.py --photos FOLDER... --sequences FOLDER...

Each folder of photos gives edits of a sample, and its most alike pairs of different pictures. Each folder
of a sequence holds the frames of a burst or a fixed camera, in the order of their names; frames that
follow each other are different pictures. Capture times, which the library also uses, play no part here.
Each folder's figures are for thresholds fitted on the other folders.
"""

import argparse
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from picsom.files.decoding import decode
from picsom.indexing import likeness
from picsom.indexing.describing import thumbnail

SAMPLE, ALIKE, POOL = 10, 60, 1000
RANDOM = np.random.RandomState()
Pair = tuple[str, Image.Image, Image.Image]
Measured = tuple[np.ndarray, np.ndarray]
"""Each pair's kind, and its figures."""


def crop(image: Image.Image, least: float, most: float) -> Image.Image:
    size = RANDOM.uniform(least, most, 2) * image.size
    corner = RANDOM.uniform(size=2) * (image.size - size)
    return image.crop((*corner, *(corner + size)))


def tone(image: Image.Image) -> Image.Image:
    gamma, contrast, brightness = np.exp(RANDOM.uniform(-1, 1, 3) * (0.5, 0.3, 0.25))
    image = ImageEnhance.Contrast(image.point(lambda level: 255 * (level / 255) ** gamma)).enhance(contrast)
    return ImageEnhance.Brightness(image).enhance(brightness)


def turn(image: Image.Image) -> Image.Image:
    return image.transpose(Image.Transpose(RANDOM.randint(7)))


def straighten(image: Image.Image) -> Image.Image:
    return image.rotate(RANDOM.uniform(-7, 7), Image.Resampling.BICUBIC, expand=RANDOM.random() < 0.3)


def heal(image: Image.Image) -> Image.Image:
    """Clone a spot from beside it."""
    side = max(image.size) // 20
    x, y = (RANDOM.uniform(size=2) * np.subtract(image.size, 2 * side)).astype(int).tolist()
    image = image.copy()
    image.paste(image.crop((x + side, y, x + 2 * side, y + side)), (x, y))
    return image


def sign(image: Image.Image) -> Image.Image:
    image = image.copy()
    place = 0.97 * image.width, 0.97 * image.height
    ImageDraw.Draw(image).text(place, "(c) Archive 2024", "white", anchor="rb", font_size=image.width / 25)
    return image


EDITS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "tone": tone,
    "grey, halved": lambda image: image.convert("L").reduce(2),
    "sharpened": lambda image: image.filter(ImageFilter.UnsharpMask(3)),
    "turned": turn,
    "cropped": lambda image: crop(image, 0.7, 1),
    "cropped hard": lambda image: crop(image, 0.45, 0.7),
    "straightened": straighten,
    "framed": lambda image: ImageOps.expand(image, image.width // 15, "white"),
    "healed": heal,
    "signed": sign,
    "all at once": lambda image: turn(tone(ImageOps.crop(heal(image).rotate(3), min(image.size) // 8))),
}


def opened(path: Path) -> Image.Image:
    return decode(path, 400).image


def saved(image: Image.Image) -> Image.Image:
    image.save(out := BytesIO(), "JPEG", quality=80)
    return decode(out.getvalue(), 400).image


def edits_of(paths: list[Path], count: int) -> Iterator[Pair]:
    for place in RANDOM.permutation(len(paths))[:count]:
        image = opened(paths[place])
        yield from ((name, image, saved(edit(image))) for name, edit in EDITS.items())


def photo_pairs(paths: list[Path]) -> Iterator[Pair]:
    yield from edits_of(paths, SAMPLE)
    paths = paths[:POOL]
    small = np.array([np.ravel(decode(path, 32).image.resize((8, 8))) for path in paths], np.float32)
    small -= small.mean(1, keepdims=True)
    small /= np.linalg.norm(small, axis=1, keepdims=True) + 1
    alike = np.triu(small @ small.T, 1)
    for one in np.argsort(-alike.max(1))[:ALIKE]:
        yield "other", opened(paths[one]), opened(paths[alike[one].argmax()])


def sequence_pairs(paths: list[Path]) -> Iterator[Pair]:
    yield from edits_of(paths, 2)
    yield from (("other", opened(one), opened(other)) for one, other in pairwise(paths))


def figures_of(old: Image.Image, new: Image.Image) -> list[float]:
    """Correlation, change, overhang and differing share. The search does not stop at today's thresholds."""
    match = likeness.match(
        likeness.sketch(old), likeness.sketch(new), lambda found: found.correlation > 0.93 and found.is_same
    )
    close_ups = thumbnail(old), likeness.sketch(new, likeness.CLOSE_UP_SIDE)
    return [*match[1:], likeness.differing_share(*close_ups, match.affine) if match.correlation > 0.6 else 1]


def measured(folder: Path, pairs: Callable[[list[Path]], Iterator[Pair]]) -> Measured:
    RANDOM.seed(0)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    kinds, figures = zip(*((kind, figures_of(old, new)) for kind, old, new in pairs(paths)), strict=True)
    return np.array(kinds), np.array(figures)


def passes(figures: np.ndarray, correlation: float, change: float, share: float) -> np.ndarray:
    return (figures[:, 0] >= correlation) & (figures[:, 1:] <= (change, likeness.MOST_OVERHANG, share)).all(1)


def fit(sets: list[Measured]) -> tuple[float, ...]:
    """The thresholds with the least sum of both error rates."""
    kinds, figures = map(np.concatenate, zip(*sets, strict=True))
    others, edits = figures[kinds == "other"], figures[kinds != "other"]
    grid = product(np.arange(0.6, 0.97, 0.03), np.arange(0.1, 0.9, 0.05), np.arange(0.02, 0.2, 0.02))
    return min(grid, key=lambda each: passes(others, *each).mean() - passes(edits, *each).mean())


def report(sets: dict[Path, Measured]) -> None:
    print("| left out | edits taken as the same | other pictures taken as the same |")
    for folder, (kinds, figures) in sets.items():
        same = passes(figures, *fit([each for other, each in sets.items() if other != folder]))
        counts = (f"{part.sum()} of {len(part)}" for part in (same[kinds != "other"], same[kinds == "other"]))
        print(f"| {folder} | {' | '.join(counts)} |")
    kinds, figures = map(np.concatenate, zip(*sets.values(), strict=True))
    thresholds = fit(list(sets.values()))
    print("Fitted on all: correlation {:.2f}, change {:.2f}, differing share {:.2f}".format(*thresholds))
    same = passes(figures, likeness.LEAST_CORRELATION, likeness.MOST_CHANGE, likeness.MOST_DIFFERING_SHARE)
    for kind in [*EDITS, "other"]:
        print(f"With today's thresholds, {kind}: {same[kinds == kind].sum()} of {(kinds == kind).sum()} pass")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--photos", nargs="+", type=Path, required=True)
    parser.add_argument("--sequences", nargs="+", type=Path, required=True)
    arguments = parser.parse_args()
    report(
        {folder: measured(folder, photo_pairs) for folder in arguments.photos}
        | {folder: measured(folder, sequence_pairs) for folder in arguments.sequences}
    )


if __name__ == "__main__":
    main()
