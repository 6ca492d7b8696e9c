"""A library of each released format opens whole.

When the format changes, keep a library of the new one too, under the next number:

    PYTHONPATH=tests python tests/storage/test_formats.py tests/storage/formats/2
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from painted import GROUNDS, THINGS, paint
from picsom import Example, Library, Mark

BOX = (0.1, 0.2, 0.6, 0.8)
FORMATS = sorted(Path(__file__).with_name("formats").iterdir())


def fill(folder):
    (folder / "photos").mkdir()
    scenes = [(thing, ground) for thing in THINGS for ground in GROUNDS]
    for seed, (thing, ground) in enumerate(scenes):
        paint(thing, ground, seed).save(folder / f"photos/{thing}-{ground}.jpg")
    rows = "".join(f"{thing}-{ground}.jpg,{word}\n" for thing, ground in scenes for word in (thing, ground))
    (folder / "keywords.csv").write_text(f"path,keyword\n{rows}")
    paint("red", "soil", 99).save(folder / "outside.jpg")
    with Library(folder / "library", workers=0) as library:
        library.index(folder / "photos", profile="minimal", keywords=folder / "keywords.csv")
        red, other, white = (
            library.images.at(name).id for name in ("red-grass.jpg", "red-soil.jpg", "white-soil.jpg")
        )
        library.keywords.add("Größe 日本", [red])
        library.keywords.rename("grass", "lawn")
        library.keywords.remove("soil", [white])
        library.focus.judge("red", red, 0, accepted=False)
        first = library.queries.start(
            [Example(red, box=BOX), library.example(folder / "outside.jpg")], name="Reds"
        )
        library.queries.next_round(first.query, [Mark(other, True), Mark(white, False)])
        library.keywords.import_vocabulary(b"Grounds\n\twater\n\t\t{sea}\n\tsand")
        library.keywords.merge_namesakes(["water"])
        library.queries.save(first.query, "Saved", [other])
        library.outlines.approve("red", {other: None})
        library.keywords.delete("yellow")
    with closing(sqlite3.connect(folder / "library/catalogue.sqlite", isolation_level=None)) as db:
        db.execute("UPDATE folders SET root = '/painted'")
        db.execute("VACUUM")


def assert_whole(library):
    images = {image.paths[0]: image for image in library.images.listing().items}
    red, other, white = (images[name] for name in ("red-grass.jpg", "red-soil.jpg", "white-soil.jpg"))
    assert len(images) == 12
    assert (red.keywords, white.keywords) == (["Größe 日本", "lawn", "red"], ["white"])
    assert Image.open(BytesIO(library.images.thumbnail(red.id))).size == (red.width, red.height) == (96, 64)
    assert [verdict.accepted for verdict in library.focus.of("red", red.id).verdicts] == [False]
    (query,) = library.queries.listing().items
    assert (query.name, query.current.number, query.found) == ("Reds", 2, [red.id, other.id])
    assert query.examples[0].box == BOX
    assert Image.open(BytesIO(library.queries.uploaded(query.examples[1].upload))).size == (96, 64)
    assert [(mark.image, mark.relevant) for mark in query.marks][-1] == (white.id, False)
    assert len(library.queries.search([Example(red.id)]).results) == 11


def assert_format_two_is_whole(library):
    assert "Grounds\n\tsand\n\twater\n\t\t{sea}\n" in library.keywords.vocabulary()
    assert library.queries.listing().items[0].saved_as == "Saved"
    assert library.outlines.of("red", library.images.at("red-soil.jpg").id).state == "approved"
    deletion = library.history.listing().items[0]
    library.history.undo(deletion.id)
    assert (deletion.summary, library.keywords.get("yellow").images) == ("Deleted “yellow”", 3)


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.stem)
def test_a_stored_library_opens_whole_and_finds_its_pictures_again(stored, tmp_path):
    shutil.unpack_archive(stored, tmp_path)
    with Library(tmp_path / "library", workers=0) as library:
        assert_whole(library)
        assert library.check().repaired == []
        assert library.index(tmp_path / "photos", keywords=tmp_path / "keywords.csv").described == 0
        assert_whole(library)
        if int(stored.stem) >= 2:
            assert_format_two_is_whole(library)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch))
        shutil.make_archive(sys.argv[1], "zip", scratch)
