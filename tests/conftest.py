import os
import shutil

import pytest

from painted import paint_folder
from picsom import Library


@pytest.fixture(autouse=True, scope="session")
def _no_settings_of_the_user():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PICSOM_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Painted pictures, with keywords.csv beside the folder. Tests must leave them as they are."""
    return paint_folder(tmp_path_factory.mktemp("painted") / "photos")


@pytest.fixture(scope="session")
def indexed(tmp_path_factory, photos):
    """The directory of a `minimal` library of the photos. Copy it; do not open it."""
    directory = tmp_path_factory.mktemp("indexed") / "library"
    with Library(directory, workers=0) as library:
        library.index(photos, profile="minimal", keywords=photos.parent / "keywords.csv")
    return directory


@pytest.fixture
def library(indexed, tmp_path):
    """A test's own library of the photos."""
    with Library(shutil.copytree(indexed, tmp_path / "library"), workers=0) as library:
        yield library
