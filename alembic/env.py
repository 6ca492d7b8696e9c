"""Run migrations on the connection that the catalogue passes, or on PICSOM_DATABASE_URL."""

import os

from alembic import context
from sqlalchemy import Connection, create_engine

from picsom.storage.tables import metadata


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=metadata, render_as_batch=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with create_engine(os.environ["PICSOM_DATABASE_URL"]).begin() as own:
        migrate(own)
