import json
import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from painted_files import exiftool, paint, xmp
from picsom.errors import InputError
from picsom.files.keywords import clean_hierarchy
from picsom.files.metadata import read_metadata
from picsom.files.sidecars import merge_keywords, updated_sidecars, write_sidecar
from picsom.files.xmp import parse_xmp

EDITED = b"""<?xml version="1.0" encoding="UTF-8"?>
<!-- kept -->
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="An editor">
 <r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <r:Description r:about="uuid:1" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:e="http://editor.example/"
    xmlns:d="http://purl.org/dc/elements/1.1/" xmp:Rating="4"
    e:notes="two&#xA;lines &amp; a &quot;quote&quot;">
   <e:history><r:Seq><r:li e:operation="crop" e:left="0.1"/></r:Seq></e:history>
   <d:title><r:Alt><r:li xml:lang="x-default">Kes\xc3\xa4&#xD;</r:li></r:Alt></d:title>
   SUBJECT
  </r:Description>
 </r:RDF>
</x:xmpmeta>"""


def read_by_exiftool(path, packet):
    path.write_bytes(packet)
    [tags] = json.loads(exiftool("-json", "-struct", "-XMP:all", "--Written", "-Warning", path))
    return tags


def read_back(folder, packet):
    paint().save(folder / "back.png")
    (folder / "back.xmp").write_bytes(packet)
    return set(read_metadata(folder / "back.png").keywords)


@pytest.mark.parametrize(
    ("subject", "before"),
    [
        (b"", []),
        (b"<d:subject/>", []),
        (b"<d:subject><r:Bag/></d:subject>", []),
        (b"<d:subject>old</d:subject>", ["old"]),
        (b"<d:subject><r:Seq><r:li>old</r:li></r:Seq></d:subject>", ["old"]),
    ],
)
def test_merging_loses_nothing(tmp_path, subject, before):
    packet = EDITED.replace(b"SUBJECT", subject)
    merged = merge_keywords(packet, [("Järvi",), ("food", "<fish> & chips")])
    expected = read_by_exiftool(tmp_path / "a.xmp", packet) | {
        "Subject": [*before, "Järvi", "<fish> & chips"],
        "HierarchicalSubject": ["Järvi", "food|<fish> & chips"],
        "TagsList": ["Järvi", "food/<fish> & chips"],
    }
    assert read_by_exiftool(tmp_path / "a.xmp", merged) == expected
    assert b"<!-- kept -->" in merged
    assert parse_xmp(merged)[0][0].get("{http://editor.example/}notes") == 'two\nlines & a "quote"'


def test_a_slash_in_a_name_makes_no_level_in_digikams_list(tmp_path):
    tags = read_by_exiftool(tmp_path / "a.xmp", merge_keywords(b"", [("写真", "AC/DC")]))
    assert (tags["Subject"], tags["HierarchicalSubject"]) == (["AC/DC"], ["写真|AC/DC"])
    assert tags["TagsList"] == ["写真/AC\u2215DC"]


def test_a_sidecar_that_has_the_keywords_is_not_changed():
    packet = xmp(dc_subject=["B/W"], lr_hierarchicalSubject=["Film|B/W"], digiKam_TagsList=["film/B/W"])
    assert merge_keywords(packet, [("film", "b/w")]) == packet


def test_only_what_picsom_wrote_is_taken_off_even_after_an_editors_save(tmp_path):
    path = tmp_path / "a.xmp"
    first = [("theirs",), ("Fauna", "wolfe"), ("oulu",), ("kept",)]
    path.write_bytes(merge_keywords(xmp(dc_subject=["theirs"]).decode().encode("utf-16"), first))
    exiftool("-Subject+=later", "-TagsList+=a/later", path)
    tags = read_by_exiftool(
        path, merge_keywords(path.read_bytes(), [("Fauna", "wolf"), ("Oulu",), ("kept",)])
    )
    assert tags["Subject"] == ["theirs", "kept", "later", "wolf", "Oulu"]
    assert tags["HierarchicalSubject"] == ["kept", "Fauna|wolf", "Oulu"]
    assert tags["TagsList"] == ["kept", "a/later", "Fauna/wolf", "Oulu"]
    assert read_back(tmp_path, merge_keywords(path.read_bytes(), [])) == {("theirs",), ("a", "later")}


@pytest.mark.parametrize("edit", [["-Subject-=fox"], ["-Subject-=fox", "-HierarchicalSubject-=Fauna|fox"]])
def test_a_keyword_stays_removed_by_an_editor_that_knows_only_some_lists(tmp_path, edit):
    (path := tmp_path / "a.xmp").write_bytes(merge_keywords(b"", [("Fauna", "fox"), ("snow",)]))
    exiftool(*edit, path)
    assert read_back(tmp_path, path.read_bytes()) == {("snow",)}


@pytest.mark.parametrize(
    ("image", "others", "chosen"),
    [
        ("a.jpg", [], ["a.jpg.xmp"]),
        ("a.jpg", ["a.XMP"], ["a.XMP"]),
        ("a.jpg", ["a.xmp", "a.dng"], ["a.jpg.xmp"]),
        ("a.jpg", ["a.xmp", "a.png"], ["a.jpg.xmp"]),
        ("a.NEF", ["a.jpg", "a.dng"], ["a.xmp"]),
        ("a.NEF", ["a.NEF.xmp"], ["a.NEF.xmp"]),
        ("a.NEF", ["a.NEF.xmp", "a.xmp"], ["a.NEF.xmp", "a.xmp"]),
        ("a.NEF", ["a.CR2"], ["a.NEF.xmp"]),
        ("a.dng", ["a.NEF", "a.xmp"], ["a.dng.xmp"]),
    ],
)
def test_each_file_gets_its_own_sidecar(tmp_path, image, others, chosen):
    for name in others:
        (tmp_path / name).write_bytes(xmp())
    assert [sidecar.path.name for sidecar in updated_sidecars(tmp_path / image, [("new",)])] == chosen


def test_no_sidecar_is_made_for_nothing_or_under_an_impossible_name(tmp_path):
    assert updated_sidecars(tmp_path / "a.jpg", []) == []
    with pytest.raises(InputError, match="too long"):
        updated_sidecars(tmp_path / ("n" * 250 + ".jpg"), [("new",)])


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root may give files away")
def test_a_sidecar_keeps_its_owner_and_mode_and_a_new_one_gets_its_pictures(tmp_path):
    def own(path, *facts):
        os.chown(path, *facts[:2])
        path.chmod(facts[2])

    def written(keyword):
        [sidecar] = updated_sidecars(image, [(keyword,)])
        write_sidecar(sidecar, image)
        status = sidecar.path.stat()
        return status.st_uid, status.st_gid, status.st_mode & 0o777

    paint().save(image := tmp_path / "a.jpg")
    own(image, 1234, 99, 0o440)
    assert written("one") == (1234, 99, 0o640)
    own(tmp_path / "a.jpg.xmp", 4321, 98, 0o664)
    assert written("two") == (4321, 98, 0o664)


@pytest.mark.parametrize("content", [b"<x:xmpmeta", b"<html/>", xmp().replace(b"adobe:ns", b"adobe ns")])
def test_a_sidecar_that_cannot_be_read_is_not_replaced(tmp_path, content):
    (tmp_path / "a.xmp").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.xmp is left as it is"):
        updated_sidecars(tmp_path / "a.jpg", [("new",)])


@settings(derandomize=True, deadline=None)
@given(keywords=st.lists(st.lists(st.text("aä/<& 写", min_size=1, max_size=3), max_size=3), max_size=4))
def test_any_keywords_read_back(tmp_path_factory, keywords):
    cleaned = set(filter(None, map(clean_hierarchy, keywords)))
    assert read_back(tmp_path_factory.getbasetemp(), merge_keywords(b"", sorted(cleaned))) == cleaned


PIECES = re.findall(rb"<[^>]*>|[^<]+", xmp('xmp:Rating="3"', dc_subject=["a", "b"], digiKam_TagsList=["x/y"]))
PLACES = st.integers(0, len(PIECES))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    start=PLACES,
    length=st.integers(0, 8),
    insertion=st.sampled_from([b"", b"text", b"<!--c-->", b"<dc:subject/>", b"<rdf:li/>"]),
)
def test_a_mangled_sidecar_is_refused_or_keeps_its_keywords(tmp_path_factory, start, length, insertion):
    packet, folder = (
        b"".join([*PIECES[:start], insertion, *PIECES[start + length :]]),
        tmp_path_factory.getbasetemp(),
    )
    with suppress(InputError):
        assert read_back(folder, merge_keywords(packet, [("new",)])) == read_back(folder, packet) | {("new",)}
