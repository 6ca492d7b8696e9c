"""A network is added to a library that is already indexed."""

import threading
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from painted import GROUNDS, THINGS, paint, thing_box
from picsom import Example, Filter, Library, QueryOptions
from picsom.indexing import describing, profiles, progress, training
from picsom.library import FocusOptions, Plan
from picsom.relevance.index import SpaceKey
from picsom.storage import image_rows
from picsom.storage.array_store import ArrayStore
from toy_network import ToyTower, toy_pair
from waiting import wait_until

TOY = SpaceKey("toy", "segments")
MINIMAL = profiles.PROFILES["minimal"]


@pytest.fixture
def add(monkeypatch, tmp_path):
    """Gives the library's profile these later passes."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda *pairs: monkeypatch.setitem(profiles.PROFILES, "minimal", replace(MINIMAL, later=pairs))


def first_pass_files(library):
    files = library._context.view().manifest.files
    return {name: entry for name, entry in files.items() if not name.startswith("toy-")}


def filled(library):
    space = library._context.view().index.spaces.get(TOY)
    return space.filled if space else 0


def fill_part(library, monkeypatch):
    monkeypatch.setattr(progress, "STEP_IMAGES", 24)
    monkeypatch.setattr(progress, "STEP_SECONDS", 1000)
    monkeypatch.setattr(training, "FIRST_MAPS_AT", 16)
    library._indexing.run(Plan(), gives_way=lambda: filled(library) >= 48)
    assert filled(library) == 48


def test_rounds_and_focusing_use_a_new_network_and_nothing_else_is_redone(library, add):
    before = first_pass_files(library)
    add(toy_pair())
    assert library.index().read == 0
    assert first_pass_files(library) == before

    reds = [image.id for image in library.images.listing(Filter(keywords=("red",))).items]
    examples = [Example(image) for image in reds[::5]]
    assert (
        sum(share for space, share in library.queries.search(examples).weights.items() if "toy" in space)
        > 0.1
    )
    found = library.queries.search(examples, QueryOptions(descriptors=("toy",))).results
    assert np.mean([result.image in reds for result in found]) > 0.8

    image = library.images.at("grass/red-0.png").id
    region = library.focus.region("red", image, FocusOptions(method="picsom", descriptors=("toy",)))
    left, top, right, bottom = np.rint(np.multiply(thing_box(0), region.shape[::-1] * 2)).astype(int)
    assert region[top:bottom, left:right].sum() > 0.8 * region.sum() > 0


@pytest.mark.parametrize("method", ["refined", "picsom"])
def test_everything_works_on_a_space_that_is_partly_filled(library, add, monkeypatch, tmp_path, method):
    add(toy_pair())
    fill_part(library, monkeypatch)
    view = library._context.view()
    reds = library.images.listing(Filter(keywords=("red",))).items
    reds = sorted((image.id for image in reds), key=lambda image: view.row(library._context.number(image)))
    paint(seed=999).save(tmp_path / "upload.png")
    examples = [
        Example(reds[0]),
        Example(reds[-1], box=(0.2, 0.2, 0.7, 0.7)),
        library.example(tmp_path / "upload.png"),
    ]
    found = library.queries.search(examples, QueryOptions(method=method)).results
    rows = [view.row(library._context.number(result.image)) for result in found if result.image in reds]
    assert min(rows) < 48 <= max(rows)
    assert library.focus.region("red", reds[-1], FocusOptions(method=method)).any()
    assert library.focus.ranked("red", FocusOptions(method=method)).total == 30
    assert sum(cell.count for cell in library.maps.cells("toy-images", 0)) == 48


def test_a_pass_that_gave_way_goes_on_to_the_same_result(
    library, indexed, add, monkeypatch, tmp_path, photos
):
    add(toy_pair())
    fill_part(library, monkeypatch)
    library.index()
    with Library(tmp_path / "at once", workers=0) as other:
        other.index(photos, profile="minimal")
        example = [Example(library.images.at("grass/red-0.png").id)]
        assert other.queries.search(example) == library.queries.search(example)


def test_a_pass_by_another_model_is_not_used_and_is_made_again(library, add):
    add(toy_pair("1"))
    library.index()
    before = first_pass_files(library)
    add(toy_pair("2"))
    with Library(library.settings.library, workers=0) as upgraded:
        assert upgraded.status().ready
        assert filled(upgraded) == 0
        upgraded.index()
        assert (filled(upgraded), first_pass_files(upgraded)) == (120, before)
    assert len(list(library.settings.library.glob("derived/*/toy-vectors.*"))) == 1


def test_words_as_format_1_kept_them_are_dropped(library):
    store = ArrayStore.open(library._context.derived)
    store.append("pictures/siglip-images", np.ones((120, 1, 768), np.int8))
    store.append("pictures/siglip-images-steps", np.ones((120, 1, 1), np.float16))
    store.manifest.spaces["siglip-images"] = store.manifest.spaces["rgb-images"].model_copy(
        update={"folder": "siglip-images.0", "listing": "siglip-images-listing.0"}
    )
    store.publish()
    assert (library.status().ready, library.status().words) == (True, False)
    assert library.index().repaired == []
    assert not list(library.settings.library.glob("derived/*/*/siglip*"))


@pytest.mark.parametrize("shed", [False, True])
@pytest.mark.parametrize("file", ["toy-segments.*/codes", "toy-vectors.*/toy-segments"])
def test_damage_to_a_later_pass_costs_only_that_pass(library, add, monkeypatch, file, shed):
    monkeypatch.setattr(training, "SHED_FROM", 100 if shed else 1000)
    add(toy_pair())
    library.index()
    before = first_pass_files(library)
    damaged = list(library.settings.library.glob(f"derived/*/{file}"))
    for path in damaged:
        path.write_bytes(b"\1" * path.stat().st_size)
    report = library.check()
    assert (len(report.repaired), report.described) == (len(damaged), 0)
    assert (filled(library), first_pass_files(library)) == (120, before)
    assert library.check().repaired == []


@pytest.mark.parametrize("drift", [False, True])
def test_shed_vectors_are_reduced_anew_only_for_a_new_kind_of_picture(
    library, add, monkeypatch, tmp_path, drift
):
    monkeypatch.setattr(training, "SHED_FROM", 100)
    add(toy_pair())
    library.index()
    before = library._context.view().index.spaces[TOY]
    for seed, scene in enumerate([("red", "grass")] * 36 if drift else [*product(THINGS, GROUNDS)] * 3):
        (tmp_path / "more").mkdir(exist_ok=True)
        paint(*scene, seed=500 + seed).save(tmp_path / "more" / f"{seed}.png")
    library.index(tmp_path / "more")
    view = library._context.view()
    assert view.manifest.spaces[str(TOY)].trained_rows == view.manifest.shed_rows[str(TOY)] == 156
    assert np.array_equal(view.index.spaces[TOY].reduction.basis, before.reduction.basis) != drift


class PickyTower(ToyTower):
    def tokens(self, rgb, grid):
        if rgb.shape[0] == 50:
            raise ZeroDivisionError("too square")
        return super().tokens(rgb, grid)


def test_a_picture_that_a_later_pass_fails_on_is_named_and_stops_nothing(library, add, tmp_path):
    add(toy_pair("picky", PickyTower))
    (tmp_path / "more").mkdir()
    paint().resize((50, 50)).save(tmp_path / "more" / "square.png")
    report = library.index(tmp_path / "more")
    assert (
        "square.png: Toy: The picture could not be described (ZeroDivisionError: too square)"
        in report.missing
    )
    assert filled(library) == 121


def test_a_picture_that_the_first_pass_fails_on_gets_the_reason_and_spoils_no_other(add):
    profile = replace(MINIMAL, first=(toy_pair("picky", PickyTower),))
    images = [paint(), paint().resize((50, 50)), paint(seed=1)]
    first, square, last = describing.packed(images, profile, describing.models.Runtime())
    assert "too square" in square
    assert isinstance(first, image_rows.Packed)
    assert isinstance(last, image_rows.Packed)


def test_a_servers_pass_lets_another_process_add_a_folder_and_is_finished_all_the_same(
    library, add, monkeypatch, tmp_path
):
    class SlowTower(ToyTower):
        def tokens(self, rgb, grid):
            hurry.wait(0.2)
            return super().tokens(rgb, grid)

    hurry, seen = threading.Event(), []
    monkeypatch.setattr(progress, "STEP_IMAGES", 2)
    add(toy_pair("slow", SlowTower))
    (tmp_path / "more").mkdir()
    paint(seed=700).save(tmp_path / "more" / "new.png")
    library.in_background(Plan(), seen.append)
    wait_until(lambda: any(step.stage == "Adding Toy" for step in seen))
    with Library(library.settings.library, workers=0) as beside:
        report = beside.index(tmp_path / "more", report=lambda _: hurry.set())
    assert max(step.done for step in seen if step.stage == "Adding Toy") < 100
    assert (report.described, filled(library)) == (1, 121)
    wait_until(lambda: not library.status().progress)
    assert library.status().error is None
