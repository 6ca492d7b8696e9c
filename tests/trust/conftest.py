import pytest

from painted import paint
from picsom import Library


@pytest.fixture
def folder(tmp_path):
    """Three pictures that a test may change: a.png, b.png and sub/c.png."""
    (tmp_path / "photos" / "sub").mkdir(parents=True)
    for seed, name in enumerate(["a.png", "b.png", "sub/c.png"]):
        paint(seed=seed).save(tmp_path / "photos" / name)
    return tmp_path / "photos"


@pytest.fixture
def small(tmp_path, folder, database):
    """A library of the folder."""
    with Library(tmp_path / "small", workers=0, database_url=database) as library:
        library.index(folder, profile="minimal")
        yield library
