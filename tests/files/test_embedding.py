import json
import sys

import numpy as np
import pytest
from PIL import Image

from painted_files import exiftool, paint
from picsom.errors import InputError
from picsom.files.embedding import tagged_copy
from picsom.files.metadata import read_metadata

KEYWORDS = [("Flora", "ruusu"), ("写真", "AC/DC"), ('type="Bag" ' + "ä" * 40,)]
OLD = ["-MWG:Keywords=old", "-HierarchicalSubject=x|old", "-XPKeywords=old", "-LastKeywordXMP=x/old"]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "jp2"])
def test_a_copy_has_the_new_keywords_alone_and_all_else_as_it_was(tmp_path, suffix):
    paint().save(original := tmp_path / f"a.{suffix}")
    exiftool(*OLD, "-IPTC:Keywords=old", "-IPTC:City=Jyväskylä", "-IPTCDigest=new", "-Artist=me", original)
    before = original.read_bytes()
    content, sidecar = tagged_copy(original, KEYWORDS)
    (copy := tmp_path / f"b.{suffix}").write_bytes(content)
    assert (sidecar, original.read_bytes()) == (None, before)
    assert read_metadata(copy).keywords == KEYWORDS
    old, new = json.loads(exiftool("-use", "MWG", "-json", "-Keywords", "-City", "-Artist", original, copy))
    assert (new.get("City"), new["Artist"]) == (old.get("City"), "me")
    assert new["Keywords"][:2] == ["ruusu", "AC/DC"]
    with Image.open(original) as one, Image.open(copy) as other:
        assert np.array_equal(one, other)


def test_a_copy_may_lose_its_last_keyword(tmp_path):
    paint().save(path := tmp_path / "a.jpg")
    exiftool(*OLD, path)
    path.write_bytes(tagged_copy(path, []).content)
    assert read_metadata(path).keywords == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avif", {}),
        ("a.nef", {"format": "TIFF"}),
        ("a.tif", {"save_all": True, "append_images": [paint()] * 4}),
    ],
)
def test_a_file_that_cannot_take_keywords_unharmed_gets_a_sidecar(tmp_path, name, options):
    paint().save(original := tmp_path / name, **options)
    content, sidecar = tagged_copy(original, KEYWORDS)
    (tmp_path / "a.xmp").write_bytes(sidecar)
    assert (content, read_metadata(original).keywords) == (original, KEYWORDS)


def test_a_damaged_file_or_a_missing_extra_is_named(tmp_path, monkeypatch):
    (tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff")
    with pytest.raises(InputError, match="cannot be put into a copy"):
        tagged_copy(tmp_path / "a.jpg", KEYWORDS)
    monkeypatch.setitem(sys.modules, "exiv2", None)
    with pytest.raises(InputError, match=r"picsom\[tagged\]"):
        tagged_copy(tmp_path / "a.jpg", KEYWORDS)
