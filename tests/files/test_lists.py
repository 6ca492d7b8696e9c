import csv

from hypothesis import example, given, settings
from hypothesis import strategies as st

from picsom.files.keyword_files import read_keyword_file
from picsom.files.keywords import clean_keyword
from picsom.files.lists import Entry, Tag, keyword_csv

WORDS = st.text("=+-@';,\"#a ä/", min_size=1, max_size=5).filter(str.strip)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    name=st.text("=+-@';|,\"#aä", max_size=4),
    keyword=st.lists(WORDS.map(clean_keyword), min_size=1, max_size=2).map(tuple),
)
@example(name="=a", keyword=("=SUM(A1)", "b"))
def test_a_csv_has_no_formula_and_reads_back(tmp_path_factory, name, keyword):
    path = tmp_path_factory.getbasetemp() / "export.csv"
    path.write_bytes(b"".join(keyword_csv([Entry(f"{name}x.jpg", [Tag(keyword)]), Entry("bare.jpg", [])])))
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert rows[-1] == ["bare.jpg", ""]
    assert [row[1:3] for row in read_keyword_file(path)] == [(f"{name}x.jpg", keyword)]
