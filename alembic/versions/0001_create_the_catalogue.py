"""Create the catalogue"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

PATH = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "facts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "folders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("root", sa.Text(), nullable=False),
        sa.Column("online", sa.Boolean(), nullable=False),
        sa.Column("names_are_keywords", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("root"),
    )
    op.create_table(
        "images",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column(
            "lineage", sa.Text(), nullable=False, comment="The id of the first image that edits led here from"
        ),
        sa.Column("pixel_hash", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("taken", sa.DateTime(), nullable=True),
        sa.Column("first_path", PATH, nullable=True, comment="Null while the image has no file"),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    with op.batch_alter_table("images", schema=None) as batch_op:
        batch_op.create_index("images_by_date", ["taken", "first_path"], unique=False)
        batch_op.create_index("images_by_path", ["first_path"], unique=False)

    op.create_table(
        "keywords",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("merged_into", sa.Integer(), nullable=True, comment="So that a rescan follows a renaming"),
        sa.ForeignKeyConstraint(
            ["merged_into"],
            ["keywords.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
    )
    op.create_table(
        "queries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("updated", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("picture", sa.LargeBinary(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "contents",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("image", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image"],
            ["images.number"],
        ),
        sa.PrimaryKeyConstraint("hash"),
    )
    with op.batch_alter_table("contents", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_contents_size"), ["size"], unique=False)

    op.create_table(
        "edits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("keyword", sa.Integer(), nullable=False),
        sa.Column(
            "before", sa.JSON(), nullable=False, comment="[image, state, source] of each tagging that changed"
        ),
        sa.ForeignKeyConstraint(
            ["keyword"],
            ["keywords.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "files",
        sa.Column("folder", sa.Integer(), nullable=False),
        sa.Column("path", PATH, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("mtime_ns", sa.BigInteger(), nullable=False),
        sa.Column("sidecars", sa.BigInteger(), nullable=False),
        sa.Column("image", sa.Integer(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["folder"], ["folders.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["image"],
            ["images.number"],
        ),
        sa.PrimaryKeyConstraint("folder", "path"),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("files", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_files_image"), ["image"], unique=False)
        batch_op.create_index(batch_op.f("ix_files_problem"), ["problem"], unique=False)

    op.create_table(
        "file_keywords",
        sa.Column("folder", sa.Integer(), nullable=False),
        sa.Column("path", PATH, nullable=False),
        sa.Column("lists", sa.JSON(), nullable=False, comment="By source: the picture, or a sidecar"),
        sa.ForeignKeyConstraint(["folder", "path"], ["files.folder", "files.path"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("folder", "path"),
    )
    op.create_table(
        "marks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column(
            "round",
            sa.Integer(),
            nullable=False,
            comment="The round on show when it was made; 0 for an example",
        ),
        sa.Column("image", sa.Integer(), nullable=True),
        sa.Column("upload", sa.Text(), nullable=True),
        sa.Column("relevant", sa.Boolean(), nullable=True, comment="Null takes a mark back"),
        sa.Column("box", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("mask", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["image"],
            ["images.number"],
        ),
        sa.ForeignKeyConstraint(["query"], ["queries.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["upload"],
            ["uploads.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    with op.batch_alter_table("marks", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_marks_query"), ["query"], unique=False)

    op.create_table(
        "rounds",
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("shown", sa.JSON(), nullable=False, comment="The numbers of its images"),
        sa.Column("answer", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["query"], ["queries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("query", "number"),
    )
    op.create_table(
        "taggings",
        sa.Column("keyword", sa.Integer(), nullable=False),
        sa.Column("image", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image"],
            ["images.number"],
        ),
        sa.ForeignKeyConstraint(
            ["keyword"],
            ["keywords.id"],
        ),
        sa.PrimaryKeyConstraint("keyword", "image"),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("taggings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_taggings_image"), ["image"], unique=False)

    op.create_table(
        "verdicts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("keyword", sa.Integer(), nullable=False),
        sa.Column("image", sa.Integer(), nullable=False),
        sa.Column("accepted", sa.Boolean(), nullable=False),
        sa.Column("mask", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image"],
            ["images.number"],
        ),
        sa.ForeignKeyConstraint(
            ["keyword"],
            ["keywords.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    with op.batch_alter_table("verdicts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_verdicts_keyword"), ["keyword"], unique=False)
