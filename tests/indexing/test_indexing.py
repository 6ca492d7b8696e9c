import shutil

import numpy as np
import pytest

from painted import paint, paint_folder
from picsom import Example, Filter, Library, QueryOptions
from picsom.errors import ConflictError, InputError
from picsom.indexing import progress, training
from picsom.library import Plan
from picsom.relevance.index import SpaceKey
from waiting import wait_until


@pytest.fixture
def folder(tmp_path):
    return paint_folder(tmp_path / "photos", each=1)


@pytest.fixture
def empty(tmp_path, database):
    with Library(tmp_path / "new", workers=0, database_url=database) as library:
        yield library


@pytest.mark.databases
def test_a_second_run_reads_only_what_changed(empty, folder):
    assert empty.index(folder, profile="minimal").described == 12
    assert empty.index(folder).read == 0
    (folder / "grass" / "red-0.png").rename(folder / "moved.png")
    paint(seed=77).save(folder / "new.png")
    (folder / "broken.jpg").write_text("no picture")
    report = empty.index(folder)
    assert (report.images, report.read, report.described, report.gone) == (13, 3, 1, 1)
    assert [problem.path for problem in report.problems] == ["broken.jpg"]


def test_worker_processes_give_the_same_library_as_none(library, photos, tmp_path):
    with Library(tmp_path / "pooled", workers=2) as pooled:
        pooled.index(photos, profile="minimal")
        example = [Example(library.images.at("grass/red-0.png").id)]
        assert pooled.queries.search(example) == library.queries.search(example)


def test_a_first_index_is_searchable_before_it_ends(empty, photos, monkeypatch):
    monkeypatch.setattr(progress, "STEP_IMAGES", 16)
    monkeypatch.setattr(training, "FIRST_MAPS_AT", 16)
    seen = []
    empty.index(photos, profile="minimal", report=lambda _: seen.append(empty.status()))
    assert min(status.images for status in seen if status.ready) <= 32


def test_a_few_new_pictures_are_placed_on_the_maps_as_they_are(library, tmp_path):
    before = library._context.view().manifest.spaces
    (tmp_path / "more").mkdir()
    paint("yellow", "soil", 500).save(tmp_path / "more" / "new.png")
    library.index(tmp_path / "more")
    assert library._context.view().manifest.spaces == before
    assert sum(cell.count for cell in library.maps.cells("rgb-images", 0)) == 121


def test_a_library_that_has_grown_ranks_like_one_indexed_afresh(library, empty, photos):
    empty.index(photos / "water", profile="minimal")
    empty.index(photos)
    assert [folder.root for folder in empty.folders.listing()] == [str(photos)]
    example, options = [Example(library.images.at("grass/red-0.png").id)], QueryOptions(method="picsom")
    assert empty.queries.search(example, options) == library.queries.search(example, options)


def test_another_profile_keeps_keywords_and_waits_for_offline_folders(empty, folder):
    empty.index(folder, profile="minimal", keywords=folder.parent / "keywords.csv")
    away = shutil.move(folder, folder.with_name("unplugged"))
    with pytest.raises(ConflictError, match="offline"):
        empty.index(profile="classic")
    shutil.move(away, folder)
    assert empty.index(profile="classic").described == 12
    assert len(empty.maps.listing()) == 20
    assert empty.images.listing(Filter(keywords=("red",))).total == 3


def test_a_forgotten_folder_comes_back_with_its_keywords(library, photos):
    before = library.images.listing()
    library.remove_folder(photos)
    assert (library.status().images, library.keywords.listing().total) == (0, 0)
    assert library.index(photos).described == 0
    assert library.images.listing() == before


def test_mistakes_are_refused_before_any_work(empty, folder):
    with pytest.raises(InputError, match="no folder"):
        empty.index(folder / "missing")
    with pytest.raises(InputError, match="no profile 'best'"):
        empty.index(folder, profile="best")
    with pytest.raises(InputError, match=r"missing\.csv"):
        empty.index(folder, keywords=folder / "missing.csv")
    assert empty.folders.listing() == []


def test_changes_are_picked_up_in_the_background(empty, folder):
    empty.in_background(Plan(folder, "minimal"))
    wait_until(lambda: empty.status().ready and not empty.status().progress)
    paint(seed=77).save(folder / "new.png")
    wait_until(lambda: empty.status().images == 13)


def test_shedding_full_vectors_keeps_the_segments_as_they_were(empty, folder, monkeypatch):
    def likeness():
        view = empty._context.view()
        vectors = view.index.spaces[key].vectors(np.arange(4))[view.index.is_leaf(np.arange(4))]
        return (vectors @ vectors.T).ravel()

    key = SpaceKey("dinov2", "segments")
    monkeypatch.setattr(training, "SHED_FROM", 4)
    empty.index(folder / "grass", profile="quick")
    before = likeness()
    empty.index(folder / "water")
    assert len(empty._context.view().image_rows.columns[str(key)]) == 0
    assert np.corrcoef(before, likeness())[0, 1] > 0.9
    assert empty.check().repaired == []


def test_words_are_added_without_reading_the_folders_again(empty, folder):
    empty.index(folder / "grass", profile="minimal")
    assert empty.add_words().read == 0
    paint("purple", "water", 5).save(folder / "grass" / "later.png")
    empty.index()
    found = empty.queries.search(options=QueryOptions(words="a yellow circle on green")).results
    assert len(found) == 5
    assert empty.images.get(found[0].image).paths == ["yellow-3.png"]
