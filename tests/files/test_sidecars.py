import json
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from painted_files import exiftool, xmp
from picsom.errors import InputError
from picsom.files.keywords import clean_keyword
from picsom.files.sidecars import merge_keywords, updated_sidecar
from picsom.files.xmp import parse_xmp, xmp_keywords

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
    [tags] = json.loads(exiftool("-json", "-struct", "-XMP:all", "-Warning", path))
    return tags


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
    merged = merge_keywords(packet, ["Järvi", "<fish> & chips"])
    expected = read_by_exiftool(tmp_path / "a.xmp", packet) | {
        "Subject": [*before, "Järvi", "<fish> & chips"]
    }
    assert read_by_exiftool(tmp_path / "a.xmp", merged) == expected
    assert b"<!-- kept -->" in merged
    assert parse_xmp(merged)[0][0].get("{http://editor.example/}notes") == 'two\nlines & a "quote"'


def test_a_new_sidecar_is_read_by_exiftool(tmp_path):
    tags = read_by_exiftool(tmp_path / "a.xmp", merge_keywords(b"", ["写真", "=1+1"]))
    assert tags == {"SourceFile": str(tmp_path / "a.xmp"), "Subject": ["写真", "=1+1"]}


def test_a_sidecar_that_has_the_keywords_is_not_changed():
    packet = xmp(dc_subject=["Otter"], digiKam_TagsList=["animals/otter"])
    assert merge_keywords(packet, ["otter"]) == packet


def test_digikams_own_list_gets_the_keyword_too(tmp_path):
    merged = merge_keywords(xmp(digiKam_TagsList=["animals/otter"]), ["otter", "river"])
    assert read_by_exiftool(tmp_path / "a.xmp", merged)["TagsList"] == ["animals/otter", "river"]


@pytest.mark.parametrize(
    ("picture", "existing", "chosen"),
    [("a.jpg", None, "a.jpg.xmp"), ("a.NEF", None, "a.xmp"), ("a.jpg", "a.XMP", "a.XMP")],
)
def test_an_existing_sidecar_keeps_its_name(tmp_path, picture, existing, chosen):
    if existing:
        (tmp_path / existing).write_bytes(xmp())
    assert updated_sidecar(tmp_path / picture, ["new"])[0] == tmp_path / chosen


@pytest.mark.parametrize("content", [b"<x:xmpmeta", b"<html/>", xmp().replace(b"adobe:ns", b"adobe ns")])
def test_a_sidecar_that_cannot_be_read_is_not_replaced(tmp_path, content):
    (tmp_path / "a.xmp").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.xmp is left as it is"):
        updated_sidecar(tmp_path / "a.jpg", ["new"])


@settings(derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=8))
def test_any_keyword_reads_back(text):
    try:
        keyword = clean_keyword(text)
    except InputError:
        return
    assert list(xmp_keywords(parse_xmp(merge_keywords(b"", [keyword])))) == [[keyword]]


PIECES = re.findall(rb"<[^>]*>|[^<]+", xmp('xmp:Rating="3"', dc_subject=["a", "b"], digiKam_TagsList=["x/y"]))
PLACES = st.integers(0, len(PIECES))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    PLACES, st.integers(0, 8), st.sampled_from([b"", b"text", b"<!--c-->", b"<dc:subject/>", b"<rdf:li/>"])
)
def test_a_mangled_sidecar_is_refused_or_keeps_its_keywords(start, length, insertion):
    packet = b"".join([*PIECES[:start], insertion, *PIECES[start + length :]])
    with suppress(InputError):
        before, after = (
            {tuple(map(str.strip, levels)) for levels in xmp_keywords(parse_xmp(each))}
            for each in (packet, merge_keywords(packet, ["new"]))
        )
        assert after == before | {("new",)}
