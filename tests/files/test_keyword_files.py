import json
import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picsom.errors import InputError, LimitError
from picsom.files.keyword_files import KeywordRow, read_keyword_file
from picsom.limits import MAX_KEYWORD_FILE_BYTES

PAIRS = {("a.jpg", ("cat",)), ("a.jpg", ("Järvi",)), ("x y/b.png", ("fish & chips",))}
CLEAN = "path,keyword\na.jpg,cat\na.jpg,Järvi\nx y/b.png,fish & chips\n"
BODY = CLEAN.partition("\n")[2]
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("x y/", ".\\x y\\"),
    "old mac": CLEAN.replace("\n", "\r"),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "tab in a keyword": CLEAN.replace("fish & ", "fish\t&\u00a0 "),
    "decomposed": CLEAN.replace("ä", "a\u0308"),
    "synonyms": "File Name,TAGS\n" + BODY,
    "foreign header": "Datei,Schlagwort\n" + BODY,
    "no header": BODY,
    "title": "Pictures, summer 2020\n\n" + CLEAN,
    "title and no header": "My pictures\n" + BODY,
    "empty rows": CLEAN.replace("\n", "\n,\n\n"),
    "joined files": CLEAN + "# from the second disk, sorted\n" + CLEAN,
    "keyword first": "keyword,path\ncat,a.jpg\nJärvi,a.jpg\nfish & chips,x y/b.png",
    "list in a cell": 'path,keywords\na.jpg,"cat, Järvi"\nx y/b.png,fish & chips;\nc.jpg,',
    "lines in a cell": 'path,keyword\na.jpg,"cat\nJärvi"\nx y/b.png,fish & chips',
    "columns": "id,image,tag 1,tag 2,notes\n1,a.jpg,cat,Järvi,nice\n2,x y/b.png,fish & chips,,",
    "ragged": "path,keyword\na.jpg,cat,Järvi\nx y/b.png,fish & chips",
}
COCO = {
    "images": [{"id": 7, "file_name": "x\\a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
    "categories": [{"id": 1, "name": "cow", "supercategory": "animal"}, {"id": 2, "name": "sky"}],
    "annotations": [
        {"image_id": 7, "category_id": 1},
        {"image_id": 7, "category_id": 1},
        {"image_id": 8, "segments_info": [{"category_id": 2}]},
    ],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("sheets") / "keywords.txt"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_keyword_file(path)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_one(read, form):
    assert {(row.path, row.keyword) for row in read(FORMS[form])} == PAIRS


def test_rows_know_their_line(read):
    assert read('Title\n\npath,keyword\na.jpg,"x\ny"\nb.jpg,birds|heron') == [
        KeywordRow(4, "a.jpg", ("x",)),
        KeywordRow(4, "a.jpg", ("y",)),
        KeywordRow(6, "b.jpg", ("birds", "heron")),
    ]


@pytest.mark.parametrize("keyword", ["Turku, Finland", "'80s", "AC/DC"])
def test_a_single_keyword_keeps_its_punctuation(read, keyword):
    assert read(f'path,keyword\na.jpg,"{keyword}"')[0].keyword == (keyword,)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no row has a picture"),
        (CLEAN.encode("cp1252"), "line 3 is not UTF-8"),
        (CLEAN.encode("utf-16"), "line 1 is not UTF-8"),
        (CLEAN + 'c.jpg,"open\nd.jpg,dog', "line 5: .* quotes"),
        (CLEAN + "c.jpg;dog", "line 5: .* not split by ','"),
        (CLEAN + ",dog", "line 5: .* no path"),
        (CLEAN + "c.jpg," + "x" * 201, "line 5: .* limit"),
        (CLEAN + "c.jpg,a\0b", "line 5: .* control"),
        ("Datei,Ort,Motiv\na.jpg,Bonn,Katze", "line 1: it is not clear"),
        ("path,cat,dog\na.jpg,1,0", "line 1: it is not clear"),
        ("path,caption\na.jpg,A cat asleep", "line 1: it is not clear"),
        ("path,tags,notes\na.jpg,cat,dog,nice", "line 2: .* without a heading"),
        ('{"images": [', "line 1 is not valid JSON"),
        ('{"images": []}', "'categories' is missing"),
        (json.dumps(COCO | {"categories": [{"id": 1, "name": "", "supercategory": "x"}]}), "1 has no name"),
        (json.dumps(COCO | {"images": []}), "annotation 1 joins image 7"),
        (json.dumps(COCO | {"images": [{"id": 7, "file_name": "\ud800\0"}]}), "cannot be a path"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"keywords.txt: .*{message}"):
        read(content)


def test_coco_categories_become_keywords(read):
    assert read(json.dumps(COCO)) == [
        KeywordRow(1, "x/a.jpg", ("animal", "cow")),
        KeywordRow(3, "b.jpg", ("sky",)),
    ]


def test_a_file_past_the_limit_is_not_read(tmp_path):
    (tmp_path / "a.csv").touch()
    os.truncate(tmp_path / "a.csv", MAX_KEYWORD_FILE_BYTES + 1)
    with pytest.raises(LimitError, match="limit"):
        read_keyword_file(tmp_path / "a.csv")


PIECES = st.sampled_from([*",;\t|\"'#\n\r\\ ", "path", "tags", "a.jpg", "cat"]) | st.text(max_size=2)
JSON = st.recursive(
    st.none() | st.integers(0, 2) | st.text(max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "name", "file_name", "image_id", "category_id"]), inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    content=st.builds(str.__add__, st.sampled_from(["", CLEAN]), st.lists(PIECES).map("".join))
    | st.dictionaries(st.sampled_from(list(COCO)), JSON).map(lambda parts: json.dumps(COCO | parts))
)
def test_any_text_gives_whole_rows_or_a_message(read, content):
    with suppress(InputError):
        assert all(row.path and row.keyword and all(row.keyword) for row in read(content))
