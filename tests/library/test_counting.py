"""Counts and filters are cached and computed by short cuts. They must equal a plain look at every image."""

from collections import Counter

import pytest

from painted import paint
from picsom import Example, Filter, QueryOptions

FILTERS = {
    Filter(): lambda image: True,
    Filter(without=("red", "soil")): lambda image: not {"red", "soil"} & set(image.keywords),
    Filter(keywords=("red",), without=("soil",)): lambda image: (
        {"red", "soil"} & set(image.keywords) == {"red"}
    ),
    Filter(under="a"): lambda image: image.paths[0].startswith("a/"),
}


def assert_consistent(library):
    images = library.images.listing().items
    keywords = library.keywords.listing().items
    assert {each.name: each.images for each in keywords} == Counter(k for i in images for k in i.keywords)
    assert all(any(i.id == each.cover and each.name in i.keywords for i in images) for each in keywords)
    for narrow, passes in FILTERS.items():
        expected = list(filter(passes, images))
        page = library.images.listing(narrow, limit=5, offset=1)
        assert (page.total, page.items) == (len(expected), expected[1:6])
        results = library.queries.search(
            [Example(images[-1].id)], QueryOptions(page_size=200, filter=narrow)
        ).results
        assert {result.image for result in results} == {image.id for image in expected} - {images[-1].id}


@pytest.mark.databases
def test_counts_and_filters_follow_edits_and_deleted_files(library, tmp_path):
    paths = [tmp_path / "more" / name / "new.png" for name in ("a", "a/b", "a b", "a0", "A2", "a.")]
    for seed, path in enumerate(paths, 500):
        path.parent.mkdir(parents=True, exist_ok=True)
        paint(seed=seed).save(path)
    library.index(tmp_path / "more")
    assert_consistent(library)
    new = [library.images.at(path).id for path in paths]
    library.keywords.add("red", new)
    library.keywords.add("rare", new[:2])
    assert_consistent(library)
    cover = next(each.cover for each in library.keywords.listing().items if each.name == "rare")
    paths[new.index(cover)].unlink()
    library.index()
    assert_consistent(library)
    library.keywords.remove("red", new[2:4])
    assert_consistent(library)
    library.keywords.remove("red", [cover])
    assert_consistent(library)
    library.keywords.rename("rare", "soil")
    assert_consistent(library)
    deletion = library.keywords.delete("red")
    library.remove_folder(tmp_path / "more")
    library.history.undo(deletion.id)
    assert library.keywords.get("red").images == 30
    library.index(tmp_path / "more")
    assert_consistent(library)
