import pytest

from picsom.library.keywords.path_matching import PathMatcher

FILES = [(1, "a.jpg", 1), (1, "b.jpg", 2), (1, "sub/c.jpg", 3)]


@pytest.mark.parametrize(
    "meant",
    [
        {"a.jpg": 1, "backup/a.jpg": None},
        {"b.jpg": 2, "backup/a.jpg": None, "backup/photos/a.jpg": None},
        {"photos/a.jpg": 1, "backup/a.jpg": None},
        {"/home/photos/a.jpg": 1, "/backup/photos/a.jpg": None, "/backup/photos/b.jpg": None},
        {"D:/old/a.jpg": 1, "D:/old/backup/a.jpg": None},
        {"x/y/a.jpg": 1, "x/y/b.jpg": 2, "z/a.jpg": None},
        {"2023/a.jpg": None, "2024/a.jpg": None},
        {"/mnt/photos/a.jpg": 1, "/mnt/backup/a.jpg": None},
        {"sub/c.jpg": 3, "c.jpg": None},
        {"A.JPG": 1, "c": 3, "D:/old/b.jpg": 2},
    ],
    ids=" ".join,
)
def test_a_row_for_an_absent_picture_is_not_given_to_its_namesake(meant):
    found = PathMatcher({1: "/home/photos"}, FILES, None).match(meant)
    assert found == {path: {image} - {None} for path, image in meant.items()}
