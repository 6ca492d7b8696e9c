from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, PngImagePlugin

from painted_files import exif, exiftool, paint, xmp
from picsom.files.keywords import clean_hierarchy
from picsom.files.metadata import read_metadata
from picsom.limits import MAX_KEYWORDS_PER_FILE, MAX_METADATA_BYTES


@pytest.fixture
def picture(tmp_path):
    paint().save(tmp_path / "a.jpg", xmp=xmp(dc_subject=["inside"]))
    return tmp_path / "a.jpg"


def test_keywords_are_the_union_of_all_sources(tmp_path):
    windows = exif(ExifTags.Base.XPKeywords, "kesä; boat\0".encode("utf-16-le"))
    paint().save(tmp_path / "a.jpg", exif=windows, xmp=xmp(dc_subject=["fish & chips", "BOAT", "AC/DC"]))
    (tmp_path / "a.xmp").write_bytes(xmp(dc_subject=["dusk"], lr_hierarchicalSubject=["birds|heron"]))
    (tmp_path / "a.jpg.xmp").write_bytes(xmp(digiKam_TagsList=["animals/otter"]))
    metadata = read_metadata(tmp_path / "a.jpg")
    flat = {("kesä",), ("boat",), ("fish & chips",), ("AC/DC",), ("dusk",)}
    assert set(metadata.keywords) == flat | {("birds", "heron"), ("animals", "otter")}
    assert metadata.notes == []


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
def test_what_exiftool_embeds_is_read(tmp_path, suffix):
    paint().save(path := tmp_path / f"a.{suffix}")
    exiftool("-XMP:Subject=Järvi", "-XPKeywords=写真", "-EXIF:DateTimeOriginal=2019:07:04 18:30:05", path)
    metadata = read_metadata(path)
    assert set(metadata.keywords) == {("Järvi",), ("写真",)}
    assert metadata.taken == datetime(2019, 7, 4, 18, 30, 5)


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("declared", [[], ["-IPTC:CodedCharacterSet=UTF8"]])
def test_iptc_is_read_in_its_declared_character_set(tmp_path, suffix, declared):
    paint().save(path := tmp_path / f"a.{suffix}")
    exiftool(*declared, "-IPTC:Keywords=Järvi", "-IPTC:Keywords=boat", "-IPTC:DateCreated=1961:04:12", path)
    assert read_metadata(path).keywords == [("Järvi",), ("boat",)]
    assert read_metadata(path).taken == datetime(1961, 4, 12)


def test_a_pngs_text_may_follow_its_pixels(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt("XML:com.adobe.xmp", xmp(dc_subject=["late"]).decode(), zip=True)
    paint().save(tmp_path / "a.png", pnginfo=chunks)
    content = (tmp_path / "a.png").read_bytes()
    text, pixels, end = (content.index(name) - 4 for name in (b"iTXt", b"IDAT", b"IEND"))
    (tmp_path / "a.png").write_bytes(
        content[:text] + content[pixels:end] + content[text:pixels] + content[end:]
    )
    assert read_metadata(tmp_path / "a.png").keywords == [("late",)]


def test_a_raw_file_has_its_sidecars_keywords(tmp_path):
    (tmp_path / "a.cr3").write_bytes(b"not for Pillow")
    (tmp_path / "a.xmp").write_bytes(xmp(dc_subject=["heron"]))
    metadata = read_metadata(tmp_path / "a.cr3")
    assert (metadata.keywords, metadata.notes) == ([("heron",)], [])


@pytest.mark.parametrize(
    ("written", "taken"),
    [
        ("2020-05-17T09:10:11.5+03:00", datetime(2020, 5, 17, 9, 10, 11)),
        ("1952", datetime(1952, 1, 1)),
        ("0000:00:00 00:00:00", None),
    ],
)
def test_a_date_is_taken_by_the_cameras_clock(picture, written, taken):
    picture.with_suffix(".xmp").write_bytes(xmp(f'xmp:CreateDate="{written}"'))
    assert read_metadata(picture).taken == taken


@pytest.mark.parametrize(
    ("sidecar", "cause"),
    [
        (b"<x:xmpmeta", "damaged"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "damaged"),
        (xmp(dc_subject=["big"]) + b" " * MAX_METADATA_BYTES, "limit"),
    ],
    ids=["cut-off", "entities", "large"],
)
def test_a_bad_sidecar_is_named_and_stops_nothing(picture, sidecar, cause):
    picture.with_suffix(".xmp").write_bytes(sidecar)
    metadata = read_metadata(picture)
    assert metadata.keywords == [("inside",)]
    [note] = metadata.notes
    assert "a.xmp" in note
    assert cause in note


def test_a_bad_keyword_does_not_hide_the_others(picture):
    picture.with_suffix(".xmp").write_bytes(xmp(dc_subject=["x" * 500, " ", "good"]))
    metadata = read_metadata(picture)
    assert metadata.keywords == [("good",), ("inside",)]
    assert "limit" in metadata.notes[0]


def test_the_number_of_keywords_is_bounded(picture):
    picture.with_suffix(".xmp").write_bytes(xmp(dc_subject=map(str, range(2 * MAX_KEYWORDS_PER_FILE))))
    metadata = read_metadata(picture)
    assert len(metadata.keywords) == MAX_KEYWORDS_PER_FILE
    assert "limit" in metadata.notes[0]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(changes=st.dictionaries(st.integers(0, 700), st.integers(0, 255), max_size=4))
def test_damaged_metadata_never_raises(tmp_path_factory, changes):
    path = tmp_path_factory.getbasetemp() / "damaged.jpg"
    paint().save(path, exif=exif(ExifTags.Base.XPKeywords, b"a\0"), xmp=xmp(lr_hierarchicalSubject=["b|c"]))
    content = bytearray(path.read_bytes())
    for place, byte in changes.items():
        content[place] = byte
    path.write_bytes(content)
    assert all(keyword == clean_hierarchy(keyword) != () for keyword in read_metadata(path).keywords)
