"""Find the templates, static files and migrations, in a wheel or in the checkout."""

from pathlib import Path
from typing import Literal


def resource(name: Literal["templates", "static", "alembic"]) -> Path:
    package = Path(__file__).parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / name
