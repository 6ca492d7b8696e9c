import json
import struct
from datetime import datetime

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, PngImagePlugin

from painted_files import encode, exif, exiftool, paint, xmp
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
    flat = {("kesä",), ("BOAT",), ("fish & chips",), ("AC/DC",), ("dusk",)}
    assert set(metadata.keywords) == flat | {("birds", "heron"), ("animals", "otter")}
    assert metadata.notes == []


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "jp2", "jxl"])
def test_what_exiftool_embeds_is_read(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "jxl":
        path.write_bytes(imagecodecs.jpegxl_encode(np.asarray(paint()), usecontainer=True))
    else:
        paint().save(path)
    exiftool("-XMP:Subject=Järvi", "-XPKeywords=写真", "-EXIF:DateTimeOriginal=2019:07:04 18:30:05", path)
    metadata = read_metadata(path)
    assert set(metadata.keywords) == {("Järvi",), ("写真",)}
    assert metadata.taken == datetime(2019, 7, 4, 18, 30, 5)


@pytest.mark.parametrize("suffix", ["jpg", "tif", "png", "jp2"])
@pytest.mark.parametrize("declared", [[], ["-IPTC:CodedCharacterSet=UTF8"], ["-charset", "iptc=utf8"]])
def test_iptc_is_read_as_utf8_or_windows_1252(tmp_path, suffix, declared):
    paint().save(path := tmp_path / f"a.{suffix}")
    exiftool(*declared, "-IPTC:Keywords=Järvi", "-IPTC:Keywords=boat", "-IPTC:DateCreated=1961:04:12", path)
    assert read_metadata(path).keywords == [("Järvi",), ("boat",)]
    assert read_metadata(path).taken == datetime(1961, 4, 12)


def tagged(path, *edits):
    """The metadata after each edit has been made by a run of exiftool of its own."""
    paint().save(path)
    exiftool(
        *(part for edit in edits for part in (*edit, "-m", "-overwrite_original", path, "-execute")), "-ver"
    )
    return read_metadata(path)


LONG = "a" + "ä" * 40
BOTH = ["-charset", "iptc=utf8", "-IPTC:Keywords=Jyväskylä", "-IPTC:Keywords=old", f"-IPTC:Keywords={LONG}"]
BOTH += ["-Subject=Jyväskylä", "-Subject=old", f"-Subject={LONG}"]
IN_STEP = [*BOTH, "-IPTCDigest=new"]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize(
    ("edits", "more"),
    [
        ([BOTH, ["-Subject-=old"]], []),
        ([IN_STEP, ["-Subject-=old"]], []),
        ([[*IN_STEP, "-HierarchicalSubject=x|old"], ["-IPTC:Keywords-=old", "-IPTC:Keywords+=new"]], ["new"]),
    ],
    ids=["no digest", "XMP edited", "IPTC edited"],
)
def test_iptc_and_xmp_are_reconciled_by_the_digest(tmp_path, suffix, edits, more):
    assert tagged(tmp_path / f"a.{suffix}", *edits).keywords == [
        (word,) for word in ("Jyväskylä", *more, LONG)
    ]


def test_a_file_without_its_last_keyword_differs_from_a_stripped_one(tmp_path):
    written = ["-Subject=slip", "-EXIF:Artist=me", "-Orientation#=6"]
    assert tagged(tmp_path / "a.jpg", written, ["-Subject-=slip"]).lists == {"": []}
    assert tagged(tmp_path / "a.jpg", written, ["-all=", "-tagsFromFile", "@", "-Orientation"]).lists == {}


@pytest.mark.parametrize(
    ("lists", "keywords"),
    [
        (
            {
                "lr_hierarchicalSubject": ["darktable|format|jpg", "jpg"],
                "dc_subject": ["darktable", "format"],
            },
            ["jpg"],
        ),
        ({"dc_subject": ["darktable|changed", "lake"]}, ["lake"]),
        ({"digiKam_TagsList": ["_Digikam_Internal_Tags_/Pick Label None", "lake"]}, ["lake"]),
        ({"digiKam_TagsList": ["AC/DC"], "dc_subject": ["AC/DC"]}, ["AC/DC"]),
        ({"digiKam_TagsList": ["Music/AC/DC/live"], "dc_subject": ["AC/DC", "live"]}, ["Music|AC/DC|live"]),
        ({"digiKam_TagsList": ["B/W/film"], "lr_hierarchicalSubject": ["B/W|film"]}, ["B/W|film"]),
        (
            {"lr_hierarchicalSubject": ["Places|Turkey"], "dc_subject": ["places", "Turkey"]},
            ["Places|Turkey"],
        ),
        ({"lr_hierarchicalSubject": ["Places|Turkey", "Turkey"]}, ["Places|Turkey", "Turkey"]),
    ],
)
def test_each_list_is_read_in_the_light_of_the_others(tmp_path, lists, keywords):
    paint().save(tmp_path / "a.jpg", xmp=xmp(**lists))
    assert list(map("|".join, read_metadata(tmp_path / "a.jpg").keywords)) == keywords


def test_windows_tags_are_hierarchies_and_yield_to_a_later_edit(tmp_path):
    words = ["Trips/Oulu", "old", "boat"]
    saved = [f"-{tag}={word}" for tag in ("Subject", "LastKeywordXMP") for word in words]
    metadata = tagged(tmp_path / "a.jpg", [*saved, f"-XPKeywords={';'.join(words)}"], ["-Subject-=old"])
    assert metadata.keywords == [("Trips", "Oulu"), ("boat",)]


def test_people_named_regions_and_the_rarer_hierarchies_are_keywords(tmp_path):
    regions = "{RegionList=[{Name=Bo,Type=Face},{Name=AF point,Type=Focus}]}"
    tree = "{Hierarchy=[{Keyword=Fauna,Children=[{Keyword=fox}]}]}"
    metadata = tagged(
        tmp_path / "a.jpg",
        [
            *(
                "-PersonInImage=Ann",
                f"-RegionInfo={regions}",
                "-RegionInfoMP={Regions=[{PersonDisplayName=Cy}]}",
            ),
            *(
                "-PersonInImageWDetails={PersonName=Di}",
                f"-KeywordInfo={tree}",
                "-XMP-mediapro:CatalogSets=Work|maps",
            ),
        ],
    )
    expected = {"Ann", "Bo", "Cy", "Di", "Fauna|fox", "Work|maps"}
    assert set(map("|".join, metadata.keywords)) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_sidecar_may_be_in_any_of_unicodes_encodings(picture, encoding):
    text = '<?xml version="1.0" encoding="UTF-8"?>' + xmp(dc_subject=["Järvi"]).decode() + "\r\n"
    picture.with_suffix(".xmp").write_bytes(text.encode(encoding))
    assert read_metadata(picture).keywords == [("Järvi",), ("inside",)]


@pytest.mark.parametrize("suffix", ["jpg", "gif"])
def test_xmp_is_read_past_64_kilobytes_and_in_a_gif(tmp_path, suffix):
    words = [f"{number:0>150}" for number in range(500)]
    metadata = tagged(tmp_path / f"a.{suffix}", [f"-Subject={word}" for word in words])
    assert metadata.keywords == [(word,) for word in words]


@pytest.mark.parametrize(
    "tags",
    [
        ("EXIF:ImageDescription", "EXIF:Artist", "EXIF:Copyright", "EXIF"),
        ("IPTC:Caption-Abstract", "IPTC:By-line", "IPTC:CopyrightNotice", "EXIF"),
        ("XMP:Description", "XMP:Creator", "XMP:Rights", "XMP"),
    ],
)
def test_the_description_is_read_from_each_place(tmp_path, tags):
    caption, creator, rights, group = tags
    metadata = tagged(
        tmp_path / "a.jpg",
        [
            *("-EXIF:ImageDescription=OLYMPUS DIGITAL CAMERA", f"-{caption}=Kesä", f"-{creator}=Åke"),
            *(f"-{rights}=© Åke", f"-{group}:Make=NIKON CORPORATION", f"-{group}:Model=NIKON D90"),
            *(f"-{group}:GPSLatitude*=-33.5", f"-{group}:GPSLongitude*=18.25"),
        ],
    )
    assert (metadata.caption, metadata.creator, metadata.rights) == ("Kesä", "Åke", "© Åke")
    assert (metadata.camera, metadata.position) == ("NIKON D90", (-33.5, 18.25))


@pytest.mark.parametrize(
    ("tags", "year"),
    [
        (["-EXIF:CreateDate=2021:03:01 10:00:00", "-XMP-photoshop:DateCreated=1965:07"], 1965),
        (["-EXIF:CreateDate=2021:03:01 10:00:00", "-IPTC:DateCreated=1965:00:00"], 1965),
        (["-AllDates=2021:03:01 10:00:00", "-XMP-photoshop:DateCreated=1965"], 1965),
        (["-EXIF:DateTimeOriginal=2021:03:01 10:00:00", "-XMP-photoshop:DateCreated=2022"], 2021),
        (["-EXIF:CreateDate=2021:03:01 10:00:00"], 2021),
    ],
)
def test_the_date_is_the_originals_before_the_scans(tmp_path, tags, year):
    assert tagged(tmp_path / "a.jpg", tags).taken.year == year


TAKEN = datetime(2019, 7, 4, 18, 30, 5)


def with_camera_tag(tag, value):
    return exif(ExifTags.IFD.Exif, {tag: value})


def box(kind, content):
    return struct.pack(">I4s", len(content) + 8, kind) + content


def raw_files():
    """The metadata of each kind of RAW file, without a sensor's data."""
    dated = ExifTags.Base.DateTimeOriginal, "2019:07:04 18:30:05"
    block, packet = with_camera_tag(*dated), xmp(dc_subject=["heron"])
    jpeg = encode(paint(), "JPEG", exif=block, xmp=packet)
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + box(b"CMT2", exif(*dated).tobytes()[6:])
    block[ExifTags.Base.XMLPacket], block.endian = packet, "<"
    preview = exif(0x2E, jpeg)
    preview.endian = "<"
    return {
        "cr3": box(b"ftyp", b"crx \0\0\0\1crx isom")
        + box(b"moov", box(b"uuid", canon))
        + box(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + packet),
        "raf": b"FUJIFILMCCD-RAW 0201".ljust(84, b"\0")
        + struct.pack(">II", 148, len(jpeg)).ljust(64, b"\0")
        + jpeg,
        "rw2": b"IIU\0" + preview.tobytes()[10:],
        "orf": b"IIRO" + block.tobytes()[10:],
        "nef": block.tobytes()[6:],
    }


@pytest.mark.parametrize("suffix", raw_files())
def test_raw_files_have_their_dates_and_keywords(tmp_path, suffix):
    (path := tmp_path / f"a.{suffix}").write_bytes(raw_files()[suffix])
    assert exiftool("-s3", "-DateTimeOriginal", "-Subject", path) == "2019:07:04 18:30:05\nheron\n"
    metadata = read_metadata(path)
    assert (metadata.taken, metadata.keywords, metadata.notes) == (TAKEN, [("heron",)], [])


@pytest.mark.parametrize("options", [{}, {"bigtiff": True}])
def test_a_tiff_that_pillow_cannot_open_has_its_keywords(tmp_path, options):
    packet = xmp(dc_subject=["nebula"])
    tags = [(ExifTags.Base.XMLPacket, "B", len(packet), packet)]
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((4, 4, 3)), photometric="rgb", extratags=tags, **options)
    assert read_metadata(tmp_path / "a.tif").keywords == [("nebula",)]


@pytest.mark.parametrize(
    "note",
    [
        b"\x01\xf1\x03\0".ljust(22, b"\0") + struct.pack("<6H", 5, 30, 18, 7, 4, 2019),
        b"RECONYXUF".ljust(59, b"\0") + struct.pack("<5BH", 5, 30, 18, 4, 7, 2019),
        b"RECONYXH2".ljust(62, b"\0") + struct.pack("<6H", 5, 30, 18, 4, 7, 2019),
    ],
    ids=["HyperFire", "UltraFire", "HyperFire 2"],
)
def test_a_camera_traps_date_is_in_its_maker_note(tmp_path, note):
    paint().save(path := tmp_path / "a.jpg", exif=with_camera_tag(ExifTags.Base.MakerNote, note))
    assert exiftool("-s3", "-DateTimeOriginal", path) == "2019:07:04 18:30:05\n"
    assert read_metadata(path).taken == TAKEN


@pytest.mark.parametrize(
    ("image", "companion"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("PXL_20190704_183005123.MP.jpg", "PXL_20190704_183005123.MP.jpg.supplemental-met.json"),
        ("n" * 60 + ".jpg", "n" * 46 + ".json"),
    ],
)
def test_google_takeouts_file_gives_date_caption_people_and_position(tmp_path, image, companion):
    paint().save(tmp_path / image)
    facts = {
        "photoTakenTime": {"timestamp": "1562265005"},
        "description": "Dusk",
        "people": [{"name": "Ann"}],
    }
    (tmp_path / companion).write_text(json.dumps(facts | {"geoData": {"latitude": 60.5, "longitude": 25}}))
    metadata = read_metadata(tmp_path / image)
    assert (metadata.taken, metadata.caption, metadata.position) == (TAKEN, "Dusk", (60.5, 25))
    assert metadata.keywords == [("Ann",)]


def test_another_programs_json_is_no_problem(picture):
    picture.with_suffix(".jpg.json").write_text("[1, 2]")
    assert (read_metadata(picture).notes, list(read_metadata(picture).lists)) == ([], [""])


def test_a_name_too_long_for_a_sidecar_is_read(tmp_path):
    paint().save(path := tmp_path / ("n" * 251 + ".jpg"), xmp=xmp(dc_subject=["inside"]))
    assert (read_metadata(path).keywords, read_metadata(path).notes) == ([("inside",)], [])


def test_a_raw_files_sidecar_is_not_its_jpegs(picture):
    picture.with_suffix(".xmp").write_bytes(xmp(dc_subject=["heron"]))
    picture.with_suffix(".NEF").touch()
    assert read_metadata(picture).keywords == [("inside",)]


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
