"""The history: each change that a person has made, with the rows that it wrote."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, Table, Text

from picsom.storage.tables.base import metadata

__all__ = ["change_steps", "changes"]

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("summary", Text, nullable=False),
    Column("made", DateTime, nullable=False),
    Column("query", Text, comment="No foreign key: the entry outlives its query"),
    Column("author", Text, index=True, comment="Whatever the client calls itself"),
    Column("undone", Boolean, nullable=False),
    sqlite_autoincrement=True,
)

change_steps = Table(
    "change_steps",
    metadata,
    Column("change", ForeignKey("changes.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("table_name", Text, nullable=False),
    Column("column_names", JSON, nullable=False),
    Column("separable", Boolean, nullable=False, comment="Its rows can be undone one by one"),
    Column("rows", JSON, nullable=False, comment="The values of each, before and after"),
)
