import shutil

import pytest

from painted import paint
from picsom import Filter, Library
from picsom.errors import ConflictError, InputError, NotFoundError

pytestmark = pytest.mark.databases


def having(library, *keywords, **narrow):
    return [image.id for image in library.images.listing(Filter(keywords=keywords, **narrow)).items]


def counts(library):
    return {keyword.name: keyword.images for keyword in library.keywords.listing().items}


def load(library, tmp_path, text):
    (tmp_path / "sheet.csv").write_text(f"path,keyword\n{text}")
    return library.keywords.load(tmp_path / "sheet.csv")


def test_filters_combine(library):
    assert len(having(library, "red")) == 30
    assert len(having(library, "RED", "grass")) == 10
    assert len(having(library, "red", without=("grass",))) == 20
    assert having(library, "red", under="water") == having(library, "red", "water")
    for near_miss in ("wat", "WATER", "%"):
        with pytest.raises(NotFoundError, match="no subfolder"):
            having(library, under=near_miss)


def test_case_and_unicode_form_do_not_split_a_keyword(library):
    first, second = having(library, "red")[:2]
    library.keywords.add("Ja\u0308rvi", [first])
    library.keywords.add("JÄRVI", [second])
    assert counts(library)["Järvi"] == 2


def test_undoing_an_edit_restores_only_what_it_changed(library):
    before = having(library, "red")
    edit = library.keywords.add("red", having(library, "grass"))
    assert (edit.changed, counts(library)["red"]) == (30, 60)
    library.keywords.undo(edit.id)
    assert having(library, "red") == before
    with pytest.raises(NotFoundError):
        library.keywords.undo(edit.id)


def test_removing_a_whole_keyword_can_be_undone(library):
    edit = library.keywords.remove("red")
    assert "red" not in counts(library)
    library.keywords.undo(edit.id)
    assert counts(library)["red"] == 30


def test_loading_a_file_again_respects_removals_and_renamings(library, photos):
    library.keywords.remove("red", having(library, "red")[:1])
    library.keywords.rename("red", "scarlet")
    library.keywords.load(photos.parent / "keywords.csv")
    assert counts(library)["scarlet"] == 29
    assert "red" not in counts(library)


def test_a_name_that_was_given_up_can_be_used_again(library):
    library.keywords.rename("red", "scarlet")
    library.keywords.add("red", having(library, "white")[:2])
    assert (counts(library)["red"], counts(library)["scarlet"]) == (2, 30)


def test_merging_keeps_the_pictures_of_both(library):
    library.keywords.remove("grass", having(library, "grass", "red"))
    library.keywords.rename("red", "Grass")
    assert counts(library)["Grass"] == 60


def test_one_name_under_two_parents_is_two_keywords(library, tmp_path):
    load(library, tmp_path, "grass/red-0.png,animals|jaguar\nwater/red-1.png,cars|jaguar\n")
    (animal,) = having(library, "animals")
    assert library.images.get(animal).keywords == ["animals|jaguar", "grass", "red"]
    assert having(library, "Animals|Jaguar") == [animal] != having(library, "cars")
    with pytest.raises(InputError, match=r"Say 'animals\|jaguar' or 'cars\|jaguar'"):
        having(library, "jaguar")


@pytest.mark.parametrize(
    "path", ["GRASS/Red-0.PNG", "red-0.png", "red-0", "photos/grass/red-0.png", "D:\\old\\grass\\red-0.png"]
)
def test_paths_are_matched_as_people_write_them(library, tmp_path, path):
    load(library, tmp_path, f"{path},found\n")
    assert having(library, "found") == [library.images.at("grass/red-0.png").id]


def test_rows_that_match_no_picture_or_several_are_reported(tmp_path, database):
    for seed, folder in enumerate("ab"):
        (tmp_path / "photos" / folder).mkdir(parents=True)
        paint(seed=seed).save(tmp_path / "photos" / folder / "IMG_0001.png")
    with Library(tmp_path / "library", workers=0, database_url=database) as library:
        library.index(tmp_path / "photos", profile="minimal")
        loaded = load(library, tmp_path, "IMG_0001.png,x\nc/IMG_0001.png,x\na/IMG_0001.png,x\n")
    assert loaded.matched == 1
    assert [(row.line, row.reason) for row in loaded.unmatched] == [
        (2, "fits 2 different pictures"),
        (3, "matches no picture"),
    ]


def test_folder_names_become_keywords_on_request(library, photos, tmp_path):
    (tmp_path / "more" / "Trips" / "Oslo").mkdir(parents=True)
    shutil.copy(photos / "grass" / "red-0.png", tmp_path / "more" / "Trips" / "Oslo")
    library.index(tmp_path / "more")
    assert "Oslo" not in counts(library)
    library.index(tmp_path / "more", folder_keywords=True)
    assert library.images.at("grass/red-0.png").keywords == ["grass", "Oslo", "red", "Trips"]


def test_a_failed_edit_changes_nothing(library):
    with pytest.raises(NotFoundError, match="no image 'missing'"):
        library.keywords.add("new", [*having(library, "red"), "missing"])
    with pytest.raises(InputError, match="empty"):
        library.keywords.add("  ", having(library, "red"))
    assert len(counts(library)) == 7


def test_tagging_a_picture_whose_file_has_gone_says_so(library, tmp_path):
    (tmp_path / "more").mkdir()
    paint(seed=500).save(tmp_path / "more" / "new.png")
    library.index(tmp_path / "more")
    gone = library.images.at(tmp_path / "more" / "new.png").id
    library.remove_folder(tmp_path / "more")
    with pytest.raises(ConflictError, match="files are gone"):
        library.keywords.add("late", [gone])
    edit = library.keywords.add("late", [gone, having(library, "red")[0]])
    assert edit.change.summary == "Added “late” to 2 pictures (1 with no file now)"
