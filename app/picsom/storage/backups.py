"""Copy the whole catalogue to and from one SQLite file, whichever database holds it."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Table, delete, func, insert, select, update

from picsom.errors import ConflictError, InputError, StorageError
from picsom.storage.catalogue import CHUNK, Catalogue
from picsom.storage.tables import facts, files, folders, images, keywords, metadata


def _copy_tables(source: Connection, target: Connection, tables: Iterable[Table]) -> None:
    for table in tables:
        # A keyword may have been merged into a later one, so those links are made last.
        columns = [column for column in table.c if column is not keywords.c.merged_into]
        for rows in (
            source.execute(select(*columns).execution_options(yield_per=CHUNK)).mappings().partitions()
        ):
            target.execute(insert(table), [dict(row) for row in rows])
        if target.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            target.execute(select(func.setval(sequence, func.max(counter))))


def _copy(source: Connection, target: Connection) -> None:
    _copy_tables(source, target, metadata.sorted_tables)
    for row in source.execute(select(keywords).where(keywords.c.merged_into.is_not(None))):
        target.execute(update(keywords).where(keywords.c.id == row.id).values(merged_into=row.merged_into))


def copy_pictures(catalogue: Catalogue, empty: Catalogue) -> None:
    """Copy what is known of the files, and nothing that the user has said about them."""
    with catalogue.frozen() as source, empty.writing() as target:
        _copy_tables(source, target, (facts, folders, images, files))


def write(catalogue: Catalogue, file: Path) -> None:
    if file.exists():
        raise ConflictError(f"{file} exists already. A backup never replaces a file.")
    try:
        with TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch, "backup")
            with closing(Catalogue(draft)) as copy, catalogue.frozen() as source, copy.writing() as target:
                _copy(source, target)
            draft.rename(file)
    except OSError as error:
        raise StorageError(f"The backup cannot be written to {file}: {error.strerror}.") from error


def restore(catalogue: Catalogue, file: Path) -> None:
    with TemporaryDirectory() as scratch:
        try:
            # Opening may migrate it, and the backup itself must stay as it is.
            copy = Catalogue(Path(shutil.copyfile(file, Path(scratch, "backup"))))
        except OSError as error:
            raise InputError(f"The backup {file} cannot be read: {error.strerror}.") from error
        with closing(copy), copy.reading() as source, catalogue.writing() as target:
            if (
                source.execute(select(folders)).first() is None
                and source.execute(select(images)).first() is None
            ):
                raise InputError(f"{file} is not a backup of a library: it has no folders and no pictures.")
            if any(
                target.execute(select(table)).first()
                for table in metadata.sorted_tables
                if table is not facts
            ):
                raise ConflictError("This library is not empty. Restore into a new one, with --library.")
            target.execute(delete(facts))
            _copy(source, target)
