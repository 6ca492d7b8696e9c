"""The catalogue's tables, by area. A change here needs a migration in ``alembic/versions``."""
# ruff: noqa: F403

from picsom.storage.tables.base import facts as facts
from picsom.storage.tables.base import metadata as metadata
from picsom.storage.tables.changing import *
from picsom.storage.tables.focusing import *
from picsom.storage.tables.images_and_files import *
from picsom.storage.tables.keywording import *
from picsom.storage.tables.querying import *
