"""What happens to keywords when other programs change the files."""

import shutil

import pytest

from painted import paint
from painted_files import exiftool, xmp
from painted_textures import texture
from picsom import Example, Filter, Mark


@pytest.fixture
def keywords(small):
    def after_a_rescan(path="a.png"):
        small.index()
        return small.images.at(path).keywords

    return after_a_rescan


@pytest.fixture
def sidecar(folder, keywords):
    (folder / "a.xmp").write_bytes(xmp(dc_subject=["cat", "dog"]))
    assert keywords() == ["cat", "dog"]
    return folder / "a.xmp"


def tag(path, *words, seed=0):
    paint(seed=seed).save(path, xmp=xmp(dc_subject=words))


@pytest.mark.databases
def test_a_keyword_taken_off_a_sidecar_goes_and_can_come_back(sidecar, keywords):
    sidecar.write_bytes(xmp(dc_subject=["Cat"]))
    assert keywords() == ["cat"]
    sidecar.write_bytes(xmp())
    assert keywords() == []
    sidecar.write_bytes(xmp(dc_subject=["dog"]))
    assert keywords() == ["dog"]


def test_a_tag_editor_keeps_the_id_marks_and_rejections(small, folder, keywords):
    tag(picture := folder / "d.jpg", "cat", "dog", "owl", seed=9)
    keywords("d.jpg")
    image = small.images.at("d.jpg").id
    query = small.queries.start([Example(small.images.at("a.png").id)]).query
    small.queries.mark(query, [Mark(image, True)])
    small.keywords.remove("owl", [image])
    exiftool("-overwrite_original", "-XMP:Subject-=dog", "-XMP:Subject+=eel", picture)
    assert keywords("d.jpg") == ["cat", "eel"]
    assert small.images.at("d.jpg").id == image
    assert image in small.queries.get(query).found


@pytest.mark.databases
def test_a_keyword_removed_in_the_app_stays_removed(small, sidecar, keywords):
    small.keywords.remove("dog", [small.images.at("a.png").id])
    for words in (["cat", "dog", "eel"], ["cat", "eel"], ["cat", "dog", "eel"]):
        sidecar.write_bytes(xmp(dc_subject=words))
        assert keywords() == ["cat", "eel"]


@pytest.mark.databases
def test_an_editor_cannot_take_off_what_the_app_or_a_keyword_file_gave_too(
    small, sidecar, keywords, tmp_path
):
    assert small.keywords.add("cat", [small.images.at("a.png").id]).changed == 0
    (tmp_path / "sheet.csv").write_text("path,keyword\na.png,dog")
    small.keywords.load(tmp_path / "sheet.csv")
    sidecar.write_bytes(xmp())
    assert keywords() == ["cat", "dog"]


def test_a_renamed_keyword_is_taken_off_under_its_old_name(small, sidecar, keywords):
    small.keywords.rename("dog", "hound")
    sidecar.write_bytes(xmp(dc_subject=["cat"]))
    assert keywords() == ["cat"]


def test_a_parent_stays_while_it_has_a_child(small, sidecar, keywords):
    for children, pictures in ((["birds|owl", "birds|heron"], 1), (["birds|owl"], 1), ([], 0)):
        sidecar.write_bytes(xmp(lr_hierarchicalSubject=children))
        keywords()
        assert small.images.listing(Filter(keywords=("birds",))).total == pictures


def test_a_keyword_stays_while_a_copy_lists_it(folder, sidecar, keywords):
    shutil.copy(folder / "a.png", folder / "copy.png")
    shutil.copy(sidecar, folder / "copy.xmp")
    keywords()
    sidecar.write_bytes(xmp(dc_subject=["cat"]))
    assert keywords() == ["cat", "dog"]
    (folder / "copy.xmp").write_bytes(xmp(dc_subject=["cat"]))
    assert keywords() == ["cat"]


def test_a_damaged_sidecar_takes_nothing_off_until_it_is_whole_again(sidecar, keywords):
    sidecar.write_bytes(xmp(dc_subject=["cat"])[:200])
    assert keywords() == ["cat", "dog"]
    sidecar.write_bytes(xmp(dc_subject=["cat"]))
    assert keywords() == ["cat"]


def test_a_deleted_sidecar_takes_nothing_off_nor_does_a_later_one(sidecar, keywords):
    sidecar.unlink()
    assert keywords() == ["cat", "dog"]
    sidecar.write_bytes(xmp(dc_subject=["eel"]))
    assert keywords() == ["cat", "dog", "eel"]


def test_a_file_moved_without_its_sidecar_keeps_its_keywords(folder, sidecar, keywords):
    (folder / "a.png").rename(folder / "sub" / "moved.png")
    assert keywords("sub/moved.png") == ["cat", "dog"]


def test_stripped_metadata_and_edited_pixels_take_nothing_off(folder, keywords):
    texture(1).save(folder / "d.jpg", xmp=xmp(dc_subject=["cat", "dog"]))
    keywords("d.jpg")
    texture(1).rotate(180).save(folder / "d.jpg", xmp=xmp(dc_subject=["cat"]))
    assert keywords("d.jpg") == ["cat", "dog"]
    texture(1).rotate(180).save(folder / "d.jpg")
    assert keywords("d.jpg") == ["cat", "dog"]


def test_a_renamed_keyword_does_not_come_back_when_its_name_is_used_again(small, sidecar, folder, keywords):
    small.keywords.rename("dog", "hound")
    small.keywords.add("dog", [small.images.at("b.png").id])
    sidecar.write_bytes(xmp(dc_subject=["cat", "dog", "eel"]))
    tag(folder / "new.jpg", "dog", seed=9)
    assert (keywords(), keywords("new.jpg")) == (["cat", "eel", "hound"], ["dog"])
    sidecar.write_bytes(xmp(dc_subject=["cat"]))
    assert keywords() == ["cat"]


def test_new_files_follow_a_renamed_parent_and_a_deleted_keyword_stays_off_old_ones(
    small, sidecar, folder, keywords
):
    small.keywords.rename("dog", "Pets|dog")
    small.keywords.delete("cat")
    sidecar.write_bytes(xmp(dc_subject=["cat", "dog", "eel"]))
    paint(seed=9).save(folder / "new.jpg", xmp=xmp(lr_hierarchicalSubject=["dog|pug", "cat"]))
    assert (keywords(), keywords("new.jpg")) == (["dog", "eel"], ["cat", "pug"])
    assert small.keywords.get("pug").path == ("Pets", "dog", "pug")


def test_flat_words_that_repeat_a_level_or_its_synonym_add_no_keyword(small, folder, keywords):
    small.keywords.import_vocabulary(b"Animals\n\tcat\n\t\t{kitten}")
    words = ["Animals", "cat", "Kitten", "sofa"]
    (folder / "a.xmp").write_bytes(xmp(dc_subject=words, lr_hierarchicalSubject=["Animals|cat"]))
    assert keywords() == ["cat", "sofa"]


def test_a_keyword_goes_with_its_last_file_unless_a_person_made_it_theirs(small, sidecar, keywords):
    small.keywords.set_synonyms("cat", ["puss"])
    sidecar.write_bytes(xmp())
    keywords()
    assert [keyword.name for keyword in small.keywords.tree()] == ["cat"]


def test_a_retag_is_followed_when_the_file_and_its_sidecar_move_too(folder, sidecar, keywords):
    (folder / "a.png").rename(folder / "sub" / "moved.png")
    sidecar.unlink()
    (folder / "sub" / "moved.xmp").write_bytes(xmp(dc_subject=["cat", "eel"]))
    assert keywords("sub/moved.png") == ["cat", "eel"]
