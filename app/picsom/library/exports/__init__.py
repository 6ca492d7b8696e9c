"""Take images, keywords, masks and vectors out of a library."""

from picsom.library.exports.exporter import Download, Exported, Exports
from picsom.library.exports.formats import ExportFormat
from picsom.library.exports.selection import Selection

__all__ = ["Download", "ExportFormat", "Exported", "Exports", "Selection"]
