"""Remember the sidecars that an image leaves behind at a path"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    column = sa.Column(
        "sidecars", sa.BigInteger(), comment="While they keep this stamp, they are still its own"
    )
    op.add_column("former_files", column)
