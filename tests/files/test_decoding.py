import io
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from painted_files import claiming, difference, encode, exif, paint, program, xmp
from picsom.errors import InputError, LimitError
from picsom.files import decoding, opening
from picsom.files.decoding import decode
from picsom.files.metadata import read_metadata
from picsom.limits import MAX_UPLOAD_BYTES

FORMATS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "GIF", "BMP", "JPEG2000", "PPM", "TGA"]
TURN = Image.Transpose
STORED_AS = {
    2: TURN.FLIP_LEFT_RIGHT,
    3: TURN.ROTATE_180,
    4: TURN.FLIP_TOP_BOTTOM,
    5: TURN.TRANSPOSE,
    6: TURN.ROTATE_90,
    7: TURN.TRANSVERSE,
    8: TURN.ROTATE_270,
}
UPRIGHT = paint(size=(96, 64))


def assert_shows(source, expected=UPRIGHT):
    picture = decode(source, 1000)
    assert (picture.width, picture.height) == expected.size
    assert picture.image.mode == "RGB"
    assert difference(picture.image, expected) < 6


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_is_read_whatever_its_name(tmp_path, kind):
    path = tmp_path / "wrong.jpg"
    path.write_bytes(encode(UPRIGHT, kind))
    assert_shows(path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("code", [0, 1, *STORED_AS])
def test_every_orientation_comes_upright(kind, code):
    stored = UPRIGHT.transpose(STORED_AS[code]) if code in STORED_AS else UPRIGHT
    content = encode(stored, kind, exif=exif(ExifTags.Base.Orientation, code))
    assert_shows(content)
    assert decode(content, 24).image.size == (24, 16)


def heic_on_its_side():
    stream = io.BytesIO()
    stored = UPRIGHT.transpose(STORED_AS[6])
    heif = pillow_heif.from_bytes("RGB", stored.size, stored.tobytes())
    heif.save(stream, exif=exif(ExifTags.Base.Orientation, 6).tobytes(), quality=90)
    return stream.getvalue()


def test_heic_is_turned_once():
    assert_shows(heic_on_its_side())


def write_dng(path):
    """A sensor on its side whose stored left half, the upright top, saw only red."""
    superpixels = np.zeros((64, 96), np.uint16)
    superpixels[::2, :48:2] = 50_000
    tags = [
        (ExifTags.Base.Orientation, "H", 1, 6),
        (ExifTags.Base.CFARepeatPatternDim, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),  # the colour filter's pattern
        (ExifTags.Base.DNGVersion, "B", 4, (1, 4, 0, 0)),
    ]
    tifffile.imwrite(path, superpixels, photometric="cfa", extratags=tags)


@pytest.mark.parametrize("longest", [30, 1000])
def test_camera_raw_is_developed_upright(tmp_path, longest):
    write_dng(tmp_path / "a.dng")
    picture = decode(tmp_path / "a.dng", longest)
    assert (picture.width, picture.height, picture.image.height) == (64, 96, min(longest, 96))
    red, green, _ = picture.image.getpixel((10, 5))
    assert red > 200 > 50 > green


def test_an_upload_or_a_misnamed_file_may_be_raw(tmp_path):
    write_dng(tmp_path / "a.tif")
    assert decode(tmp_path / "a.tif", 50)[1:] == decode((tmp_path / "a.tif").read_bytes(), 50)[1:] == (64, 96)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    heic = heic_on_its_side()
    write_dng(tmp_path / "a.dng")
    monkeypatch.setitem(sys.modules, "rawpy", None)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.setattr(opening, "_register_heif", opening._register_heif.__wrapped__)
    with pytest.raises(InputError, match=r"picsom\[heic\]"):
        decode(heic, 50)
    with pytest.raises(InputError, match=r"picsom\[raw\]"):
        decode(tmp_path / "a.dng", 50)


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("CMYK", "JPEG", {}),
        ("CMYK", "TIFF", {}),
        ("LAB", "TIFF", {}),
        ("RGBA", "PNG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "JPEG", {"icc_profile": b"damaged"}),
        ("RGB", "JPEG", {"exif": b"Exif\0\0damaged"}),
        ("RGB", "MPO", {"save_all": True, "append_images": [paint(1)]}),
        ("RGB", "GIF", {"save_all": True, "append_images": [paint(1)]}),
    ],
)
def test_variants_of_a_format_look_the_same(mode, kind, options):
    assert_shows(encode(UPRIGHT.convert(mode), kind, **options))


@pytest.mark.parametrize(("dtype", "kind"), [("<u2", "PNG"), ("<u2", "TIFF"), (">u2", "TIFF")])
def test_sixteen_bit_grey_is_not_white(dtype, kind):
    grey = UPRIGHT.convert("L")
    assert_shows(encode(Image.fromarray((np.asarray(grey, np.uint16) * 257).astype(dtype)), kind), grey)


def tiff(samples, **options):
    tifffile.imwrite(stream := io.BytesIO(), samples, **options)
    return stream.getvalue()


def psd(samples, mode=3, packed=False, layers=0, resources=()):
    """From (height, width, channels)."""
    height, width, channels = samples.shape
    rows = np.moveaxis(samples, -1, 0).reshape(-1, width).astype(samples.dtype.newbyteorder(">"))
    rows = [imagecodecs.packbits_encode(row.tobytes()) if packed else row.tobytes() for row in rows]
    block = b"".join(
        struct.pack(">4sHxxI", b"8BIM", number, len(data)) + data + bytes(len(data) % 2)
        for number, data in resources
    )
    head = struct.pack(
        ">4sH6xHIIHHII", b"8BPS", 1, channels, height, width, 8 * samples.itemsize, mode, 0, len(block)
    )
    lengths = struct.pack(f">{len(rows)}H", *map(len, rows)) if packed else b""
    return head + block + struct.pack(">IIhH", 6, 2, layers, packed) + lengths + b"".join(rows)


def netpbm(samples):
    height, width, *colour = samples.shape
    return (
        f"P{6 if colour else 5}\n# made\n{width} {height}\n65535\n".encode() + samples.astype(">u2").tobytes()
    )


SAMPLES = np.asarray(UPRIGHT)
DEEP_WRITERS = {
    "png": imagecodecs.png_encode,
    "tiff": lambda samples: tiff(samples, compression="lzw", byteorder=">"),
    "jpeg 2000": lambda samples: imagecodecs.jpeg2k_encode(samples, reversible=True),
    "jpeg xl": lambda samples: imagecodecs.jpegxl_encode(samples, lossless=True, effort=1),
    "netpbm": netpbm,
    "psd": lambda samples: psd(np.atleast_3d(samples), mode=3 if samples.ndim == 3 else 1),
}


@pytest.mark.parametrize("kind", DEEP_WRITERS)
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_sixteen_bit_samples_may_hold_fewer_bits(kind, mode):
    for bits in (10, 12, 14, 16):
        samples = np.asarray(UPRIGHT.convert(mode), np.uint16) << bits - 8
        assert_shows(DEEP_WRITERS[kind](samples), UPRIGHT.convert(mode))


def test_a_dark_picture_widened_to_sixteen_bits_stays_dark():
    assert_shows(tiff((SAMPLES // 8).astype(np.uint16) * 257), Image.fromarray(SAMPLES // 8))


FOURTH = np.dstack([SAMPLES, SAMPLES[..., :1] // 9])
RARER_FILES = {
    "float16": tiff((SAMPLES / 255).astype("f2"), photometric="rgb"),
    "float32 to 255": tiff(SAMPLES.astype("f4"), photometric="rgb", compression="zlib", predictor=True),
    "float64": tiff(SAMPLES / 255, photometric="rgb", bigtiff=True),
    "planar": tiff(np.moveaxis(SAMPLES, -1, 0) * np.uint16(257), photometric="rgb", planarconfig="separate"),
    "infrared": tiff(FOURTH * np.uint16(257), photometric="rgb", extrasamples=["unspecified"]),
    "deep on its side": tiff(np.rot90(SAMPLES) * np.uint16(257), extratags=[(274, "H", 1, 6)]),
    "jpeg xl in tiff": tiff(SAMPLES, compression="jpegxl"),
    "jpeg xl": imagecodecs.jpegxl_encode(SAMPLES, usecontainer=True),
    "bare jpeg 2000": encode(UPRIGHT, "JPEG2000", no_jp2=True),
    "psd with a selection": psd(FOURTH, packed=True),
    "psd in cmyk": psd(~np.asarray(UPRIGHT.convert("CMYK")), mode=4),
    "tga with an unused byte": encode(Image.fromarray(np.dstack([SAMPLES, 0 * SAMPLES[..., 0]])), "TGA"),
    "pam": b"P7\nWIDTH 96\nHEIGHT 64\nDEPTH 3\nMAXVAL 255\nTUPLTYPE RGB\nENDHDR\n" + SAMPLES.tobytes(),
    "ppm to 1000": b"P6 96 64 1000\n" + (SAMPLES / 0.255).astype(">u2").tobytes(),
    "pfm": b"PF\n96 64\n-1.0\n" + (SAMPLES[::-1] / 255).astype("<f4").tobytes(),
}


@pytest.mark.parametrize("kind", RARER_FILES)
def test_rarer_kinds_of_file_look_the_same(tmp_path, kind):
    (path := tmp_path / "a.tif").write_bytes(RARER_FILES[kind])
    assert_shows(path)
    assert read_metadata(path).notes == []


def test_a_photoshop_document_has_its_profile_and_keywords(tmp_path):
    resources = [(0x0424, xmp(dc_subject=["layers"])), (0x040F, red_and_blue_swapped())]
    (tmp_path / "a.psd").write_bytes(psd(SAMPLES[..., ::-1], packed=True, resources=resources))
    assert_shows(tmp_path / "a.psd")
    assert read_metadata(tmp_path / "a.psd").keywords == [("layers",)]


@pytest.mark.parametrize("options", [{}, {"num_resolutions": 2}, {"tile_size": (256, 256)}, {"no_jp2": True}])
def test_a_scaled_jpeg_2000_lines_up_with_the_full_one(tmp_path, options):
    whole = paint(size=(1001, 665))
    (tmp_path / "a.jp2").write_bytes(encode(whole, "JPEG2000", **options))
    small = decode(tmp_path / "a.jp2", 100)
    assert (small.width, small.height) == whole.size
    assert difference(small.image, whole.resize(small.image.size)) < 3


def test_a_jpeg_packed_as_jpeg_xl_keeps_its_very_pixels():
    jpeg = encode(
        UPRIGHT, "JPEG", exif=exif(ExifTags.Base.Orientation, 6), icc_profile=red_and_blue_swapped()
    )
    assert decode(bytes(imagecodecs.jpegxl_encode_jpeg(jpeg)), 40) == decode(jpeg, 40)


def test_a_jpeg_2000s_profile_is_applied():
    content, profile = encode(Image.merge("RGB", UPRIGHT.split()[::-1]), "JPEG2000"), red_and_blue_swapped()
    header, colour = content.index(b"jp2h") - 4, content.index(b"colr") - 4
    boxes = content[header + 8 : colour] + struct.pack(">I4sBxx", len(profile) + 11, b"colr", 2) + profile
    assert_shows(
        content[:header] + struct.pack(">I4s", len(boxes) + 8, b"jp2h") + boxes + content[colour + 15 :]
    )


@pytest.mark.parametrize("size", [(96, 64), (1203, 17), (640, 360)])
def test_a_jpeg_xls_size_is_checked_before_it_is_decoded(monkeypatch, size):
    content = imagecodecs.jpegxl_encode(np.asarray(paint(size=size)), effort=1)
    monkeypatch.setattr(decoding, "MAX_UPLOAD_PIXELS", 1000)
    with pytest.raises(LimitError, match=f"{size[0]} × {size[1]} pixels"):
        decode(content, 100)


# ITU-R BT.2408, table 1: the signals of an 18% grey card and of diffuse white.
@pytest.mark.parametrize(
    ("transfer", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)], ids=["PQ", "HLG"]
)
@pytest.mark.parametrize("kind", ["AVIF", "JPEG XL"])
def test_hdr_is_tone_mapped(tmp_path, kind, transfer, grey, white):
    signal = np.repeat(np.array([0, grey, white, 1]) * 1023, 16)[None, :, None].repeat(16, 0).repeat(3, 2)
    if kind == "AVIF":
        options = {"bitspersample": 10, "primaries": 9, "transfer": transfer, "matrix": 9, "speed": 10}
        content = imagecodecs.avif_encode(signal.astype("u2"), 90, **options)
    else:
        (tmp_path / "a.ppm").write_bytes(netpbm(signal * 64))
        space = f"color_space=RGB_D65_202_Rel_{'PeQ' if transfer == 16 else 'HLG'}"
        subprocess.run([program("cjxl"), "-x", space, "a.ppm", "a.jxl"], cwd=tmp_path, check=True)
        content = tmp_path / "a.jxl"
    levels = np.asarray(decode(content, 100).image)[8, 8::16, 1]
    assert levels.tolist() == pytest.approx([0, 101, 237, 254], abs=3)


def test_floating_point_samples_are_stretched():
    samples = np.array([[-1e38, np.nan, 3e38]], np.float32)
    assert np.asarray(decode(encode(Image.fromarray(samples), "TIFF"), 9).image)[0, :, 0].tolist() == [
        0,
        0,
        255,
    ]


@pytest.mark.parametrize(("mode", "options"), [("RGBA", {}), ("LA", {}), ("P", {"transparency": 0})])
def test_transparency_is_laid_on_white(mode, options):
    assert_shows(encode(Image.new(mode, (8, 8)), "PNG", **options), Image.new("RGB", (8, 8), "white"))


@pytest.mark.parametrize("kind", ["PNG", "GIF", "WEBP", "TIFF", "PSD"])
def test_white_artwork_is_laid_on_dark_grey(kind):
    artwork = Image.new("RGBA", (64, 64), (255, 255, 255, 0))
    artwork.paste("white", (0, 0, 32, 64))
    content = psd(np.asarray(artwork), layers=-1) if kind == "PSD" else encode(artwork, kind)
    assert np.asarray(decode(content, 64).image)[32, [8, 56], 0].tolist() == pytest.approx([255, 64], abs=2)


def red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red, blue = srgb.index(b"rXYZ"), srgb.index(b"bXYZ")
    profile = bytearray(srgb)
    profile[red], profile[blue] = profile[blue], profile[red]
    return bytes(profile)


def test_an_icc_profile_is_applied_and_then_dropped():
    content = encode(Image.merge("RGB", UPRIGHT.split()[::-1]), "PNG", icc_profile=red_and_blue_swapped())
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(assert_shows, [content] * 8))
    assert decode(content, 50).image.info == {}


@pytest.mark.parametrize("progressive", [False, True])
def test_a_cut_off_jpeg_keeps_what_it_has(progressive):
    whole = paint(size=(600, 400))
    picture = decode(encode(whole, "JPEG", progressive=progressive)[:-60], 600)
    assert difference(picture.image.crop((0, 0, 600, 200)), whole.crop((0, 0, 600, 200))) < 4


def test_a_scaled_jpeg_lines_up_with_the_full_one():
    content = encode(paint(size=(1003, 667)), "JPEG")
    small = decode(content, 100).image
    assert difference(small, decode(content, 2000).image.resize(small.size)) < 1.5


def test_a_thin_picture_keeps_a_row():
    assert decode(encode(Image.new("RGB", (6000, 3)), "PNG"), 100).image.size == (100, 1)


def test_a_560_megapixel_panorama_is_within_the_limit(tmp_path):
    (tmp_path / "a.jpg").write_bytes(claiming("JPEG", 56_000, 10_000))
    picture = decode(tmp_path / "a.jpg", 560)
    assert (picture.width, picture.height, picture.image.size) == (56_000, 10_000, (560, 100))


def test_uploads_have_tighter_limits():
    for content in (claiming("PNG", 12_000, 12_000), bytes(MAX_UPLOAD_BYTES + 1)):
        with pytest.raises(LimitError, match="limit"):
            decode(content, 100)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a picture"),
        (encode(UPRIGHT, "EPS"), "not a picture"),
        (encode(UPRIGHT, "PNG")[:80], "damaged"),
    ],
    ids=["empty", "page", "postscript", "cut-png"],
)
def test_what_is_no_picture_gets_a_reason(content, reason):
    with pytest.raises(InputError, match=reason):
        decode(content, 100)


def test_a_missing_file_gets_a_reason(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        decode(tmp_path / "gone.jpg", 100)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from(
        [encode(paint(), kind) for kind in FORMATS] + [RARER_FILES["planar"], RARER_FILES["jpeg xl"]]
    ),
    st.dictionaries(st.integers(0, 1000), st.integers(0, 255), max_size=4),
)
def test_a_damaged_file_gives_a_picture_or_a_reason(content, changes):
    damaged = bytearray(content)
    for place, byte in changes.items():
        damaged[place % len(content)] = byte
    with suppress(InputError):
        image = decode(bytes(damaged), 20).image
        assert (image.mode, max(image.size) <= 20) == ("RGB", True)
