"""Which picture a file is, after the things that people do to their archives."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from painted_files import difference, exiftool, xmp
from painted_textures import save_dng, taken_at, texture
from picsom import Example, Filter, Library, Mark
from picsom.library import Selection
from picsom.storage import image_rows

NOON = "2024:06:01 12:00:00"
EDITS = {
    "toned": lambda image: image.point(lambda level: 255 * (level / 255) ** 0.6),
    "grey and halved": lambda image: image.convert("L").reduce(2),
    "turned": lambda image: image.rotate(90, expand=True),
    "mirrored": ImageOps.mirror,
    "cropped": lambda image: image.crop((60, 10, 150, 90)),
    "straightened": lambda image: image.rotate(4, Image.Resampling.BICUBIC),
    "framed": lambda image: ImageOps.expand(image, 12, "white"),
}


class Archive:
    """1.jpg, 2.jpg and 3.jpg, each with a keyword of its own."""

    def __init__(self, library, root):
        self.library, self.root = library, root
        for number in (1, 2, 3):
            self.save(f"{number}.jpg", texture(number))
        library.index(root, profile="minimal")
        self.ids = {number: self.at(f"{number}.jpg").id for number in (1, 2, 3)}
        for number, image in self.ids.items():
            library.keywords.add(f"was {number}", [image])

    def __truediv__(self, path):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        return self.root / path

    def save(self, path, image, **options):
        image.save(self / path, quality=90, **options)

    def retag(self, path):
        exiftool("-overwrite_original", "-Copyright=me", self / path)

    def at(self, path):
        return self.library.images.at(self.root / path)

    def rescanned(self, path):
        self.library.index()
        return self.at(path)


@pytest.fixture
def archive(tmp_path, database):
    with Library(tmp_path / "library", workers=0, database_url=database) as library:
        yield Archive(library, tmp_path / "photos")


def thumbnail(library, image):
    return Image.open(io.BytesIO(library.images.thumbnail(image)))


def unzipped(library, kind, *selection):
    archive = zipfile.ZipFile(io.BytesIO(b"".join(library.exports.download(kind, *selection).chunks)))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.databases
def test_renumbered_and_retagged_pictures_keep_their_own(archive):
    for number in (2, 3):
        (archive / f"{number}.jpg").replace(archive / f"{number - 1}.jpg")
        archive.retag(f"{number - 1}.jpg")
    assert (archive.rescanned("1.jpg").id, archive.at("2.jpg").id) == (archive.ids[2], archive.ids[3])
    assert archive.library.images.details(archive.ids[3]).offered == []


def test_an_edited_picture_keeps_its_id_and_gets_a_new_thumbnail(archive):
    library, image = archive.library, archive.ids[1]
    query = library.queries.start([Example(image)]).query
    for name, edit in EDITS.items():
        for pixels in (edit(texture(1)), texture(1)):
            before = library._context.view().thumbnail_version
            archive.save("1.jpg", pixels)
            now = archive.rescanned("1.jpg")
            assert (now.id, now.keywords, (now.width, now.height)) == (image, ["was 1"], pixels.size), name
            assert difference(thumbnail(library, image), pixels) < 8
            assert library._context.view().thumbnail_version != before
    assert list(unzipped(library, "copies", Selection(query=query))) == ["1.jpg"]
    assert library.status().images == 3
    assert len(library.queries.search([Example(archive.ids[2])]).results) == 2


@pytest.mark.databases
def test_another_picture_at_a_path_inherits_nothing_and_is_offered_the_keywords(archive):
    library = archive.library
    (archive / "1.jpg").unlink()
    library.index()
    archive.save("1.jpg", texture(9))
    new = archive.rescanned("1.jpg")
    assert (new.keywords, library.images.details(new.id).offered) == ([], ["was 1"])
    change = library.images.take_over(new.id).change
    assert (archive.at("1.jpg").keywords, library.images.details(new.id).offered) == (["was 1"], [])
    library.history.undo(change.id)
    library.images.dismiss_notices(new.id)
    assert (archive.at("1.jpg").keywords, library.images.details(new.id).offered) == ([], [])


@pytest.mark.parametrize("scan_between", [False, True])
def test_a_sidecar_left_behind_gives_nothing_to_the_next_picture(archive, scan_between):
    library = archive.library
    library.exports.write_sidecars()
    library.index()
    (archive / "1.jpg").unlink()
    if scan_between:
        library.index()
    archive.save("1.jpg", texture(9))
    assert archive.rescanned("1.jpg").keywords == []
    archive.retag("1.jpg")
    library.keywords.add("new", [archive.rescanned("1.jpg").id])
    library.exports.write_sidecars()
    assert archive.rescanned("1.jpg").keywords == ["new"]
    assert b"was 1" not in (archive / "1.jpg.xmp").read_bytes()


def test_the_next_page_from_a_scanner_is_another_picture(archive):
    def page(seed):
        words = np.random.default_rng(seed).choice(["a", "the", "heron", "was", "standing", "in"], (43, 40))
        sheet = Image.new("L", (700, 900), 240)
        ImageDraw.Draw(sheet).text((0, 0), "\n".join(map(" ".join, words)), 30, font_size=14, spacing=7)
        return ImageOps.expand(sheet, 80, 240)

    archive.save("scan.jpg", page(0))
    archive.library.keywords.add("letter", [archive.rescanned("scan.jpg").id])
    archive.save("scan.jpg", ImageOps.autocontrast(page(0)))
    assert archive.rescanned("scan.jpg").keywords == ["letter"]
    archive.save("scan.jpg", ImageOps.autocontrast(page(1)))
    assert archive.rescanned("scan.jpg").keywords == []


@pytest.mark.parametrize("next_frame", ["later", "something has come", "the camera has moved"])
def test_the_next_frame_of_a_scene_is_another_picture(archive, next_frame):
    scene = texture(7)
    archive.save("frame.jpg", scene.crop((0, 0, 150, 112)), exif=taken_at(NOON))
    archive.library.keywords.add("fox", [archive.rescanned("frame.jpg").id])
    scene = scene.copy()
    if next_frame == "something has come":
        scene.paste(texture(8).crop((0, 0, 40, 40)), (60, 40))
    box = (6, 5, 156, 117) if next_frame == "the camera has moved" else (0, 0, 150, 112)
    time = "2024:06:01 12:00:05" if next_frame == "later" else NOON
    archive.save("frame.jpg", scene.crop(box).point(lambda level: level + 2), exif=taken_at(time))
    assert archive.rescanned("frame.jpg").keywords == []


@pytest.mark.databases
@pytest.mark.parametrize("copied", ["before", "in the same breath", "afterwards"])
def test_an_edit_beside_its_original_is_a_new_picture_with_the_keywords(archive, copied):
    original = (archive / "1.jpg").read_bytes()
    if copied != "afterwards":
        (archive / "keep/1.jpg").write_bytes(original)
        archive.retag("keep/1.jpg")
    if copied == "before":
        archive.library.index()
    archive.save("1.jpg", EDITS["cropped"](texture(1)))
    if copied == "afterwards":
        archive.library.index()
        (archive / "keep/1.jpg").write_bytes(original)
    edited, kept = archive.rescanned("1.jpg"), archive.at("keep/1.jpg")
    assert (edited if copied == "afterwards" else kept).id == archive.ids[1]
    assert (edited.keywords, kept.keywords, edited.width, kept.width) == (["was 1"], ["was 1"], 90, 160)


def test_an_edit_that_is_copied_to_another_folder_at_once_keeps_its_picture(archive, tmp_path):
    (other := tmp_path / "another").mkdir()
    texture(8).save(other / "8.jpg")
    archive.library.index(other)
    archive.save("1.jpg", EDITS["turned"](texture(1)))
    shutil.copy(archive / "1.jpg", other / "copy.jpg")
    assert archive.rescanned("1.jpg").id == archive.library.images.at(other / "copy.jpg").id == archive.ids[1]


def test_regions_follow_a_turn_and_one_that_is_cropped_away_is_flagged(archive):
    library, image = archive.library, archive.ids[1]
    queries = [library.queries.start([Example(archive.ids[2])]).query for _ in range(2)]
    for query, box in zip(queries, [(0.5, 0.1, 0.9, 0.4), (0.0, 0.6, 0.2, 1.0)], strict=True):
        library.queries.mark(query, [Mark(image, True, box=box)])

    def boxes():
        library.index()
        return [library.queries.get(query).marks[-1].box for query in queries]

    archive.save("1.jpg", turned := texture(1).rotate(90, expand=True))
    assert np.allclose(boxes(), [(0.1, 0.1, 0.4, 0.5), (0.6, 0.8, 1.0, 1.0)], atol=0.02)
    assert not library.images.details(image).regions_lost
    archive.save("1.jpg", turned.crop((0, 0, 120, 100)))
    kept, lost = boxes()
    assert np.allclose(kept, (0.1, 0.16, 0.4, 0.8), atol=0.02)
    assert (lost, library.images.details(image).regions_lost) == (None, True)
    assert image in library.queries.get(queries[1]).found


def test_an_edit_whose_row_was_never_written_is_described_again(archive, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    archive.save("1.jpg", EDITS["turned"](texture(1)))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(image_rows, "append", fail)
        archive.library.index()
    assert archive.library.index().described == 1
    assert archive.library.images.segmentation(archive.ids[1]).labels.shape == (160, 120)


def test_an_edit_is_recognised_after_a_backup_is_restored_elsewhere(archive, tmp_path):
    archive.library.backup(tmp_path / "backup")
    archive.save("1.jpg", EDITS["cropped"](texture(1)))
    moved = archive.root.rename(tmp_path / "moved")
    with Library(tmp_path / "restored", workers=0) as library:
        library.restore(tmp_path / "backup")
        library.index(moved)
        assert library.images.at(moved / "1.jpg").id == archive.ids[1]


def test_a_moved_folder_is_exported_from_its_new_place(archive, tmp_path):
    moved = archive.root.rename(tmp_path / "moved")
    archive.library.index(moved)
    assert archive.library.status().offline == [str(archive.root)]
    listed = b"".join(archive.library.exports.download("paths").chunks).decode()
    assert listed.split() == [str(moved / f"{number}.jpg") for number in (1, 2, 3)]


def test_each_file_is_exported_with_its_own_bytes_and_position(archive):
    shutil.copy(archive / "1.jpg", archive / "web/1.jpg")
    exiftool("-overwrite_original", "-GPSLatitude*=60", "-GPSLongitude*=25", archive / "1.jpg")
    library, web = archive.library, Filter(under="web")
    assert archive.rescanned("web/1.jpg").paths == ["1.jpg", "web/1.jpg"]
    assert unzipped(library, "copies", Selection(filter=web)) == {
        "web/1.jpg": (archive / "web/1.jpg").read_bytes()
    }
    rows = b"".join(library.exports.download("csv", Selection(["was 1"], columns=["position"])).chunks)
    assert rows.decode().splitlines()[1:] == ["1.jpg,was 1,60.0000000,25.0000000", "web/1.jpg,was 1,,"]
    (archive / "web/1.jpg").unlink()
    assert list(unzipped(library, "copies", Selection(filter=web))) == ["left-out.txt"]


@pytest.mark.databases
def test_a_raw_file_and_its_jpeg_are_one_picture(archive):
    library = archive.library
    save_dng(archive / "IMG.dng", texture(5))
    exiftool("-overwrite_original", f"-DateTimeOriginal={NOON}", archive / "IMG.dng")
    raw = archive.rescanned("IMG.dng").id
    library.keywords.add("early", [raw])
    query = library.queries.start([Example(raw)]).query
    archive.save("IMG.jpg", texture(5), exif=taken_at(NOON), xmp=xmp(dc_subject=["camera"]))
    pair = archive.rescanned("IMG.dng")
    assert (pair.paths, pair.keywords) == (["IMG.jpg", "IMG.dng"], ["camera", "early"])
    assert (library.images.get(raw), library.queries.get(query).found) == (pair, [pair.id])
    assert library.status().images == library.images.listing().total == 4
    assert library.exports.write_sidecars(Selection(images=[pair.id])).left_out == []
    assert all(b"early" in (archive / name).read_bytes() for name in ("IMG.xmp", "IMG.jpg.xmp"))
    archive.save("IMG.jpg", EDITS["turned"](texture(5)), exif=taken_at(NOON))
    assert (archive.rescanned("IMG.dng").id, archive.at("IMG.jpg").height) == (pair.id, 160)
    for lost in (library.settings.library / "derived", archive / "IMG.jpg"):
        (shutil.rmtree if lost.is_dir() else type(lost).unlink)(lost)
        assert (archive.rescanned("IMG.dng").id, library.status().images) == (pair.id, 4)
        assert thumbnail(library, pair.id).size == (120, 160)


@pytest.mark.parametrize(
    ("name", "seed", "time"),
    [("IMG.jpg", 6, NOON), ("IMG.jpg", 5, "2024:06:01 12:00:01"), ("x/IMG.jpg", 5, NOON)],
)
def test_a_jpeg_that_only_resembles_a_pair_stays_apart(archive, name, seed, time):
    save_dng(archive / "IMG.dng", texture(5))
    exiftool("-overwrite_original", f"-DateTimeOriginal={NOON}", archive / "IMG.dng")
    archive.save(name, texture(seed), exif=taken_at(time))
    assert archive.rescanned(name).paths == [name]


def test_a_library_of_format_1_follows_the_same_rules_from_its_first_scan(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "storage/formats/1.zip", tmp_path)
    photos = tmp_path / "photos"
    with Library(tmp_path / "library", workers=0) as library:
        turned, moved = (library.images.at(name) for name in ("red-grass.jpg", "red-soil.jpg"))
        Image.open(photos / "red-grass.jpg").rotate(90, expand=True).save(photos / "red-grass.jpg")
        exiftool(
            "-overwrite_original", "-Copyright=me", (photos / "red-soil.jpg").rename(photos / "moved.jpg")
        )
        texture(1).save(photos / "red-water.jpg")
        library.index(photos)
        after = [library.images.at(photos / name) for name in ("red-grass.jpg", "moved.jpg", "red-water.jpg")]
        assert [(image.id, image.keywords) for image in after[:2]] == [
            (image.id, image.keywords) for image in (turned, moved)
        ]
        assert after[2].keywords == []
        left, top, right, bottom = 0.1, 0.2, 0.6, 0.8
        box = library.queries.listing().items[0].examples[0].box
        assert np.allclose(box, (top, 1 - right, bottom, 1 - left), atol=0.03)
        assert library.images.listing(Filter(text="white")).total == 3
