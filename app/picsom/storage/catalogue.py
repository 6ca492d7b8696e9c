"""Open the SQL catalogue, bring it up to date, and run transactions on it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Integer,
    Table,
    bindparam,
    create_engine,
    event,
    inspect,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DatabaseError, IntegrityError

from picsom.errors import StorageError
from picsom.resources import resource
from picsom.storage.tables import facts

T = TypeVar("T")

# Below the bound-parameter limits of SQLite (32,766) and PostgreSQL (65,535).
CHUNK = 10_000
WRITERS_LOCK = 0x706963736F6D
TRANSACTIONS = "transactions"
"""The fact that counts them."""
REVISION = max(path.name[:4] for path in (resource("alembic") / "versions").glob("*.py"))
"""The newest migration, known without importing Alembic."""


def chunks(values: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def one_of(column: ColumnElement[Any], ids: Iterable[int]) -> ColumnElement[bool]:
    """For more ids than a statement can bind, where they cannot be taken in chunks."""
    return column.in_(bindparam(None, sorted(ids), Integer, literal_execute=True))


def now() -> datetime:
    """In UTC, as all the catalogue's own times are."""
    return datetime.now(UTC).replace(tzinfo=None)


def upsert(db: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that takes ``on_conflict_…`` clauses."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def fact(db: Connection, name: str) -> str | None:
    return db.scalar(select(facts.c.value).where(facts.c.name == name))


def set_fact(db: Connection, name: str, value: str) -> None:
    statement = upsert(db, facts).values(name=name, value=value)
    db.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def advance(db: Connection, counter: str) -> int:
    """Add one to a fact, and return it."""
    value = int(fact(db, counter) or 0) + 1
    set_fact(db, counter, str(value))
    return value


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # transactions are begun explicitly, in Catalogue.writing
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _take_turn(db: Connection) -> None:
    is_sqlite = db.dialect.name == "sqlite"
    db.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")


class Catalogue:
    def __init__(self, where: Path | str) -> None:
        """``where`` is an SQLite file or a database URL."""
        url = URL.create("sqlite", database=str(where)) if isinstance(where, Path) else where
        try:
            self.engine = create_engine(url, pool_size=8, max_overflow=64, pool_pre_ping=url is where)
        except ModuleNotFoundError as error:
            raise StorageError(
                f"The database driver {error.name} is missing. For PostgreSQL, install the `postgres` "
                "extra and begin the URL with postgresql+psycopg://."
            ) from error
        except ArgumentError as error:
            raise StorageError(f"The database URL is wrong: {error}") from error
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "connect", _configure_sqlite)
        self._writer = Lock()
        try:
            self._migrate()
        except StorageError:
            self.close()
            raise

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as db:
                yield db
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise StorageError(f"The library's catalogue cannot be used: {error.orig}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. Writers take turns in both databases, so a read inside it stays true."""
        with self._writer, self.reading() as db:
            _take_turn(db)
            yield db
            advance(db, TRANSACTIONS)
            db.commit()

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """Reads that all see the same moment, while writers go on."""
        with self.reading() as db:
            is_sqlite = db.dialect.name == "sqlite"
            db.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield db

    def verify(self) -> None:
        """PostgreSQL looks after its own pages."""
        with self.reading() as db:
            verdict = db.scalar(text("PRAGMA quick_check")) if db.dialect.name == "sqlite" else "ok"
        if verdict != "ok":
            raise StorageError(
                f"The catalogue is damaged ({verdict}). Restore a backup with `picsom restore`."
            )

    def _migrate(self) -> None:
        with self.reading() as db:
            versioned = inspect(db).has_table("alembic_version")
            found = db.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
        if found == REVISION:
            return
        if found and found > REVISION:
            raise StorageError(
                f"This library was written by a newer PicSOM (catalogue {found}; this one reads up to "
                f"{REVISION}). Upgrade PicSOM to open it. Nothing was changed."
            )
        from alembic import command, config  # slow to import, and seldom needed

        settings = config.Config()
        settings.set_main_option("script_location", str(resource("alembic")).replace("%", "%%"))
        with self.reading() as db:
            is_sqlite = db.dialect.name == "sqlite"
            if is_sqlite:
                # SQLite alters a table by dropping it, which would cascade to the rows that point to it.
                db.exec_driver_sql("PRAGMA foreign_keys=OFF")
            _take_turn(db)
            settings.attributes["connection"] = db
            command.upgrade(settings, "head")
            if is_sqlite and (broken := db.exec_driver_sql("PRAGMA foreign_key_check").first()):
                raise StorageError(f"The catalogue's table {broken[0]} is damaged. Nothing was changed.")
            db.commit()
        self.engine.dispose()
