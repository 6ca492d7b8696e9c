"""What an experiment found, as JSON and as one HTML page that needs no other file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from picsom.errors import InputError
from picsom.evaluation.plots import Plot
from picsom.resources import resource

Cell = str | int | float | None
"""None stands for a figure that the set cannot give."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Report:
    title: str
    method: str
    """How the figures were made, in a few sentences."""
    tables: list[Table]
    """The first one sums the experiment up."""
    plots: list[Plot] = field(default_factory=list)
    conditions: dict[str, Cell] = field(default_factory=dict)
    """The set, the profile, the seed and the like."""

    def html(self) -> str:
        pages = Environment(
            loader=FileSystemLoader(resource("templates")), autoescape=True, undefined=StrictUndefined
        )
        return pages.get_template("report.html").render(report=self, shown=shown)

    def write(self, folder: Path, name: str) -> Path:
        """Write ``name.json`` and ``name.html``, and return the page's path."""
        page, markup = folder / f"{name}.html", self.html()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.json").write_text(json.dumps(asdict(self), allow_nan=False), encoding="utf-8")
            page.write_text(markup, encoding="utf-8")
        except OSError as error:
            raise InputError(f"The report cannot be written to {folder}: {error.strerror}.") from error
        return page


def shown(cell: Cell) -> str:
    if cell is None:
        return "–"
    return f"{cell:.3f}" if isinstance(cell, float) else str(cell)
