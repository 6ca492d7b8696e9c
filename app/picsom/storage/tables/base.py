"""What the tables of all areas share."""

from sqlalchemy import (
    Column,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

PATH = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorted by its bytes in both databases, so that a subfolder is a range of an index."""

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
