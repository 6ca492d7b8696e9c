"""Final masks with the real networks, on the demo's pictures, whose true masks are known."""

import csv
import shutil
from itertools import islice

import numpy as np
import pytest
from PIL import Image

from picsom import Library
from picsom.library import Filter, geometry
from picsom.library.demo.painting import GROUNDS, keyword_of, samples
from picsom.library.focusing import mask_jobs
from picsom.models import Network

SAMPLES = list(islice(samples(), 32))
NUMBERS = {
    name: f"specimen {number}" for number, name in enumerate(sorted({n for s in SAMPLES for n in s.masks}))
}
SCORED = [sample for sample in SAMPLES if "moon" not in sample.masks][:4]
"""The name "moon" does not suggest a ground, and so few pictures cannot teach that it is one."""
LARGE = (1800, 1200)


def clutter():
    """Three small horses, apart, on a large picture."""
    horse = next(sample for sample in SAMPLES if list(sample.masks)[-1] == "horse")
    ground = next(sample for sample in samples() if list(sample.masks) == ["gravel"])
    image, truth = ground.image.resize(LARGE), Image.new("1", LARGE)
    outline = Image.fromarray(horse.masks["horse"])
    cutout, outline = (each.crop(outline.getbbox()).resize((150, 130)) for each in (horse.image, outline))
    for corner in [(200, 150), (1400, 300), (700, 900)]:
        image.paste(cutout, corner, outline)
        truth.paste(outline, corner)
    return image, np.asarray(truth)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("masks")
    for sample in SAMPLES:
        (folder / "photos" / sample.path).parent.mkdir(parents=True, exist_ok=True)
        sample.image.save(folder / "photos" / sample.path, quality=90)
    clutter()[0].save(folder / "photos" / "large.jpg", quality=90)
    with (folder / "keywords.csv").open("w", newline="") as file:
        rows = [(sample.path, keyword_of(name)) for sample in SAMPLES for name in sample.masks]
        csv.writer(file).writerows([("path", "keyword"), *rows, ("large.jpg", keyword_of("horse"))])
    with Library(folder / "library", workers=0) as library:
        library.index(folder / "photos", keywords=folder / "keywords.csv")
    return folder


@pytest.fixture
def library(demo, tmp_path):
    """The copies share what the networks have seen."""
    directory = shutil.copytree(demo / "library", tmp_path / "library")
    (demo / "tokens").mkdir(exist_ok=True)
    (directory / "derived" / "tokens").symlink_to(demo / "tokens")
    with Library(directory, workers=0) as library:
        yield library


def image_at(library, path):
    return next(image.id for image in library.images.listing().items if path in image.paths)


def overlap(mask, truth):
    return (mask & truth).sum() / (mask | truth).sum()


def mean_overlap(library, rename=str):
    return np.mean(
        [
            overlap(library.focus.region(rename(name), image_at(library, sample.path)), truth)
            for sample in SCORED
            for name, truth in sample.masks.items()
            if name not in GROUNDS
        ]
    )


def test_masks_hold_with_names_with_events_and_with_numbers_for_names(library):
    plain = mean_overlap(library)
    assert plain > 0.85
    images = [image.id for image in library.images.listing().items]
    events = {"Lisbon": images[:12], "our wedding": images[8:20], "trip 3": images[::3]}
    for name, tagged in events.items():
        library.keywords.add(name, tagged)
    assert [name for name in events if library.focus.visibility(name).visible] == []
    assert mean_overlap(library) > plain - 0.02
    for name, number in NUMBERS.items():
        library.keywords.rename(name, f"|{number}")
    assert all(library.focus.visibility(number).visible for number in NUMBERS.values())
    assert mean_overlap(library, NUMBERS.get) > 0.6


def test_name_finds_a_thing_that_was_tagged_once(library):
    sample = next(sample for sample in SAMPLES if "cat" in sample.masks and len(sample.masks) == 3)
    for keyword in library.keywords.tree()[::-1]:
        library.keywords.delete(keyword.name)
    library.keywords.add("cat", [image := image_at(library, sample.path)])
    assert overlap(library.focus.region("cat", image), sample.masks["cat"]) > 0.7


def test_small_things_are_parted_and_outlined_at_the_pictures_own_size(library):
    mask = library.focus.masks.of("horse", image_at(library, "large.jpg"), full_size=True)
    assert len(mask.scores) == mask.objects.max() == 3
    assert list(mask.scores) == sorted(mask.scores, reverse=True)
    assert overlap(mask.region, clutter()[1]) > 0.6


def test_masks_and_tokens_outlast_the_process_and_damage_to_them(library, monkeypatch):
    sample = SCORED[0]
    image, thing = image_at(library, sample.path), list(sample.masks)[-1]
    assert library.focus.masks.stored(thing, [image]) == [None]
    [[first]] = library.focus.masks.many([(image, [thing])])
    monkeypatch.setattr(Network, "embed", lambda *_: pytest.fail("the networks ran again"))
    with Library(library.settings.library, workers=0) as again, monkeypatch.context() as patch:
        patch.setattr(mask_jobs, "Shaper", lambda *_: pytest.fail("the mask was shaped again"))
        assert (again.focus.masks.stored(thing, [image])[0].objects == first.objects).all()
    for file in (library.settings.library / "derived" / "masks").glob("*/*"):
        file.write_bytes(file.read_bytes()[:50])
    assert (library.focus.masks.of(thing, image).objects == first.objects).all()
    library.keywords.remove(thing, [library.images.listing(Filter(keywords=(thing,))).items[-1].id])
    assert library.focus.masks.stored(thing, [image]) == [None]


def test_workers_shape_the_same_masks_in_order(library):
    wanted = [(image_at(library, sample.path), list(sample.masks)[::-1]) for sample in SCORED[:3]]
    library.focus.masks.of(wanted[1][1][0], wanted[1][0])
    with Library(library.settings.library, workers=1) as pooled:
        made = list(pooled.focus.masks.many([*wanted, (wanted[0][0], [])]))
    assert list(map(len, made)) == [*(len(names) for _, names in wanted), 0]
    for sample, masks in zip(SCORED[:3], made, strict=False):
        assert overlap(masks[-1].region, next(iter(sample.masks.values()))) > 0.9


def test_keyword_that_is_not_there_has_an_empty_mask(library):
    sample = next(sample for sample in SAMPLES if list(sample.masks)[1:] == ["horse"])
    image = image_at(library, sample.path)
    assert not library.focus.region("coffee", image).any()
    library.focus.judge("horse", image, library.focus.of("horse", image).leaves, accepted=False)
    assert library.focus.region("horse", image).mean() < 0.01


def test_drag_outlines_the_object_in_its_box(library):
    found = [
        overlap(library.focus.masks.in_box(image_at(library, sample.path), geometry.box_around(truth)), truth)
        for sample in SAMPLES[:6]
        for truth in list(sample.masks.values())[1:]
    ]
    assert np.mean(found) > 0.8
