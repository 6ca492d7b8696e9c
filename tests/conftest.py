import os
import shutil
from secrets import token_hex

import pytest
from sqlalchemy import create_engine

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
def library(indexed, tmp_path, database):
    """A test's own library of the photos."""
    directory = shutil.copytree(indexed, tmp_path / "library")
    with Library(directory, workers=0, database_url=database) as library:
        if database:
            library.restore(directory / "catalogue.sqlite")
        yield library


@pytest.fixture
def database(request):
    """None for SQLite. A test marked `databases` runs again with the URL of an empty PostgreSQL database."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
        return
    if not (address := os.environ.get("TEST_POSTGRES_URL")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("TEST_POSTGRES_URL names no PostgreSQL server")
    server, name = create_engine(address, isolation_level="AUTOCOMMIT"), f"picsom_{token_hex(6)}"
    with server.connect() as db:
        db.exec_driver_sql(f"CREATE DATABASE {name}")
        yield server.url.set(database=name).render_as_string(hide_password=False)
        db.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    server.dispose()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("databases") and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgresql"], indirect=True)
