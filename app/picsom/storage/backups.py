"""Copy the whole catalogue to and from one SQLite file, whichever database holds it."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, delete, func, insert, select, update

from picsom.errors import ConflictError, InputError, StorageError
from picsom.storage.catalogue import CHUNK, Catalogue
from picsom.storage.tables import facts, folders, images, metadata


def _copy_table(source: Connection, target: Connection, table: Table) -> None:
    # A row may point to a later one of its own table, so those links are made last.
    links = {key.parent for key in table.foreign_keys if key.column.table is table and key.parent.nullable}
    for rows in _batches(source, select(*(column for column in table.c if column not in links))):
        target.execute(insert(table), rows)
    keys = {column: f"key_{column.name}" for column in table.primary_key}
    linking = update(table).where(*(column == bindparam(name) for column, name in keys.items()))
    for link in links:
        linked = select(link, *(column.label(name) for column, name in keys.items())).where(link.is_not(None))
        for rows in _batches(source, linked):
            target.execute(linking, rows)
    if target.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, counter.name)
        target.execute(select(func.setval(sequence, func.max(counter))))


def _batches(db: Connection, statement: Select[Any]) -> Iterator[list[dict[str, Any]]]:
    for rows in db.execute(statement.execution_options(yield_per=CHUNK)).mappings().partitions():
        yield [dict(row) for row in rows]


def _copy(source: Connection, target: Connection, tables: Iterable[Table] = ()) -> None:
    target.execute(delete(facts))
    for table in tables or metadata.sorted_tables:
        _copy_table(source, target, table)


def _is_about_files(table: Table) -> bool:
    """Whether it is the table of folders or images, or points to such tables and to no others."""
    targets = {key.column.table for key in table.foreign_keys} - {table}
    return table in (facts, folders, images) or (bool(targets) and all(map(_is_about_files, targets)))


def copy_images(catalogue: Catalogue, empty: Catalogue) -> None:
    """Copy what is known of the files, and nothing that the user has said about them."""
    with catalogue.frozen() as source, empty.writing() as target:
        _copy(source, target, list(filter(_is_about_files, metadata.sorted_tables)))


def write(catalogue: Catalogue, file: Path) -> None:
    if file.exists():
        raise ConflictError(f"{file} exists already. A backup never replaces a file.")
    try:
        with TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch, "backup")
            with closing(Catalogue(draft)) as copy, catalogue.frozen() as source, copy.writing() as target:
                _copy(source, target)
            draft.rename(file)
    except (OSError, StorageError) as error:
        cause = error.strerror if isinstance(error, OSError) else getattr(error.__cause__, "orig", error)
        raise StorageError(f"The backup cannot be written to {file}: {cause}.") from error


def restore(catalogue: Catalogue, file: Path) -> None:
    with _opened(file) as backup, backup.reading() as source, catalogue.writing() as target:
        if _is_empty(source):
            raise InputError(f"{file} is not a backup of a library: it has no folders and no pictures.")
        if not _is_empty(target):
            raise ConflictError("This library is not empty. Restore into a new one, with --library.")
        _copy(source, target)


def _is_empty(db: Connection) -> bool:
    tables = (table for table in metadata.sorted_tables if table is not facts)
    return not any(db.execute(select(table).limit(1)).first() for table in tables)


@contextmanager
def _opened(file: Path) -> Iterator[Catalogue]:
    """A copy of it: opening may migrate it, and the backup itself must stay as it is."""
    with TemporaryDirectory() as scratch:
        try:
            copy = Path(shutil.copyfile(file, Path(scratch, "backup")))
            with closing(sqlite3.connect(copy)) as db:
                is_whole = db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
                is_whole = is_whole and bool(db.execute("SELECT version_num FROM alembic_version").fetchone())
        except OSError as error:
            raise InputError(f"The backup {file} cannot be read: {error.strerror or error}.") from error
        except sqlite3.DatabaseError:
            is_whole = False
        if not is_whole:
            raise InputError(f"{file} is not a backup of a library, or is damaged. Nothing was restored.")
        with closing(Catalogue(copy)) as backup:
            yield backup
