"""Take images, keywords, masks and vectors out of a library."""

from picsom.files.lists import Column
from picsom.library.exports.exporter import Download, Exported, ExportProgress, Exports
from picsom.library.exports.formats import ExportFormat
from picsom.library.exports.selection import Selection

__all__ = ["Column", "Download", "ExportFormat", "ExportProgress", "Exported", "Exports", "Selection"]
