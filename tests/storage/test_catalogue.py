from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from picsom import Example, Library, Mark
from picsom.errors import ConflictError, InputError, StorageError
from picsom.storage.catalogue import REVISION, Catalogue, fact, set_fact
from picsom.storage.tables import metadata

pytestmark = pytest.mark.databases


@pytest.fixture
def catalogue(tmp_path, database):
    with closing(Catalogue(database or tmp_path / "catalogue.sqlite")) as catalogue:
        yield catalogue


def test_migrations_make_todays_tables(catalogue):
    with catalogue.reading() as db:
        context = MigrationContext.configure(db)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_failed_transaction_leaves_nothing(catalogue):
    def write_and_fail():
        with catalogue.writing() as db:
            set_fact(db, "half", "done")
            raise KeyError

    with pytest.raises(KeyError):
        write_and_fail()
    with catalogue.reading() as db:
        assert fact(db, "half") is None


def test_a_newer_catalogue_is_refused(catalogue, tmp_path, database):
    with catalogue.writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer PicSOM"):
        Catalogue(database or tmp_path / "catalogue.sqlite")


def test_a_backup_restores_keywords_and_queries_into_a_new_library(library, tmp_path):
    image = library.images.at("grass/red-0.png").id
    library.keywords.rename("red", "scarlet")
    first = library.queries.start([Example(image, node=1)])
    library.queries.next_round(first.query, [Mark(first.results[0].image, True)])
    library.backup(tmp_path / "backup")
    with Library(tmp_path / "new", workers=0) as restored:
        restored.restore(tmp_path / "backup")
        assert restored.index().described == 120
        assert restored.images.listing() == library.images.listing()
        assert restored.queries.get(first.query) == library.queries.get(first.query)
        assert restored.queries.next_round(first.query) == library.queries.next_round(first.query)


def test_backing_up_and_restoring_overwrite_nothing(library, tmp_path):
    library.backup(tmp_path / "backup")
    with pytest.raises(ConflictError, match="exists already"):
        library.backup(tmp_path / "backup")
    with pytest.raises(ConflictError, match="not empty"):
        library.restore(tmp_path / "backup")
    (tmp_path / "empty").touch()
    with pytest.raises(InputError, match="not a backup"):
        library.restore(tmp_path / "empty")
