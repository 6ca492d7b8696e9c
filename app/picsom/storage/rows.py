"""Find rows of any table by their keys, and the rows that point to them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, ForeignKeyConstraint, Table, select

from picsom.storage.catalogue import chunks
from picsom.storage.tables import metadata

Values = dict[str, Any]
"""A row, by column name."""
Key = tuple[Any, ...]
Transition = tuple[Values | None, Values | None]
"""A row before and after a write. None is no row."""


def key_of(table: Table, row: Mapping[str, Any]) -> Key:
    return tuple(row[column.name] for column in table.primary_key)


def among(columns: Sequence[Column[Any]], keys: Iterable[Key]) -> Iterator[list[ColumnElement[bool]]]:
    """Conditions that together match the keys. SQLite would use no index for ``(a, b) IN (…)``."""
    distinct = set(keys)
    widest = max(range(len(columns)), key=lambda place: len({key[place] for key in distinct}))
    groups = defaultdict(list)
    for key in distinct:
        groups[key[:widest] + key[widest + 1 :]].append(key[widest])
    others = [*columns[:widest], *columns[widest + 1 :]]
    for shared, values in groups.items():
        for chunk in chunks(values):
            fixed = (column == value for column, value in zip(others, shared, strict=True))
            yield [*fixed, columns[widest].in_(chunk)]


def values_of(db: Connection, statement: Any, parameters: Sequence[Values] | None = None) -> list[Values]:
    result = db.execute(statement, parameters)
    names = list(map(str, result.keys()))
    return [dict(zip(names, row, strict=True)) for row in result.all()]


def matching(db: Connection, table: Table, *where: ColumnElement[bool]) -> list[Values]:
    return values_of(db, select(table).where(*where))


def with_keys(db: Connection, table: Table, keys: Iterable[Key]) -> dict[Key, Values]:
    conditions = among(list(table.primary_key), keys)
    return {key_of(table, row): row for where in conditions for row in matching(db, table, *where)}


def links_to(table: Table) -> list[ForeignKeyConstraint]:
    """Those of the tables that depend on most others come first."""
    links = (link for other in metadata.sorted_tables[::-1] for link in other.foreign_key_constraints)
    return [link for link in links if link.referred_table is table]


def target_of(link: ForeignKeyConstraint, row: Values) -> Key:
    """How rows point to this one through the link."""
    return tuple(row[element.column.name] for element in link.elements)


def dependants(db: Connection, link: ForeignKeyConstraint, rows: Sequence[Values]) -> list[Values]:
    """The other rows that point to these."""
    own = {key_of(link.table, row) for row in rows} if link.table is link.referred_table else set()
    conditions = among([element.parent for element in link.elements], (target_of(link, row) for row in rows))
    found = (row for where in conditions for row in matching(db, link.table, *where))
    return [row for row in found if key_of(link.table, row) not in own]
