"""Folders, their files, and the images that those hold."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
    text,
)

from picsom.storage.tables.base import PATH, metadata

__all__ = ["contents", "files", "folders", "former_files", "images", "search_terms", "sketches"]

_MERGED = text("merged_into IS NOT NULL")

folders = Table(
    "folders",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("root", Text, nullable=False, unique=True),
    Column("online", Boolean, nullable=False),
    Column("names_are_keywords", Boolean, nullable=False),
    Column("skipped", JSON, comment="How many files of each extension the last whole scan passed over"),
)

# Never deleted: an image whose files are all gone keeps its keywords and marks for the day one returns.
images = Table(
    "images",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("pixel_hash", Text, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("taken", DateTime),
    Column("first_path", PATH, comment="Null while the image has no file"),
    Column("edited", Boolean, nullable=False, server_default=false(), comment="Its pixels have changed"),
    Column("regions_lost", Boolean, nullable=False, server_default=false()),
    Column("merged_into", Integer, comment="For a RAW file's image, that of its JPEG, which stands for both"),
    Index("images_edited", "number", sqlite_where=text("edited = 1"), postgresql_where=text("edited")),
    Index("images_merged", "merged_into", sqlite_where=_MERGED, postgresql_where=_MERGED),
    Index("images_by_path", "first_path"),
    Index("images_by_date", "taken", "first_path"),
)

contents = Table(
    "contents",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("size", BigInteger, nullable=False, index=True),
    Column("image", ForeignKey("images.number"), nullable=False),
    Column("pixel_hash", Text, index=True, comment="Differs from its image's once that has been edited"),
)

# Here and not among the derived data, so that an edit is still recognised after a backup is restored.
sketches = Table(
    "sketches",
    metadata,
    Column("image", ForeignKey("images.number"), primary_key=True, autoincrement=False),
    Column("sketch", LargeBinary, nullable=False),
)

files = Table(
    "files",
    metadata,
    Column("folder", ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True),
    Column("path", PATH, primary_key=True),
    Column("size", BigInteger, nullable=False),
    Column("mtime_ns", BigInteger, nullable=False),
    Column("sidecars", BigInteger, nullable=False),
    Column("image", ForeignKey("images.number"), index=True),
    Column("problem", Text, index=True),
    Column("details", JSON(none_as_null=True), comment="Caption and the like; null until they are read"),
    sqlite_with_rowid=False,
)

# The last image that a path held before its present one, or before its file went.
former_files = Table(
    "former_files",
    metadata,
    Column("folder", ForeignKey("folders.id", ondelete="CASCADE"), primary_key=True),
    Column("path", PATH, primary_key=True),
    Column("image", ForeignKey("images.number"), nullable=False),
    Column(
        "offered", Boolean, nullable=False, comment="A new image took its place, and may want its keywords"
    ),
    Column("sidecars", BigInteger, comment="While they keep this stamp, they are still its own"),
    sqlite_with_rowid=False,
)

search_terms = Table(
    "search_terms",
    metadata,
    Column("term", PATH, primary_key=True),
    Column("image", ForeignKey("images.number"), primary_key=True, index=True),
    sqlite_with_rowid=False,
)
