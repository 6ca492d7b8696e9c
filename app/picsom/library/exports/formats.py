"""The export formats. A new one is a function, and a line here."""

from typing import Literal

from picsom.library.exports import annotations, handover
from picsom.library.exports.job import ManyFiles, OneFile

ExportFormat = Literal["paths", "csv", "copies", "tagged", "xmp", "masks", "cutouts", "coco", "yolo"]

FORMATS: dict[ExportFormat, OneFile | ManyFiles] = {
    "paths": OneFile(handover.paths, "txt", "text/plain"),
    "csv": OneFile(handover.csv, "csv", "text/csv"),
    "copies": ManyFiles(handover.copies),
    "tagged": ManyFiles(handover.tagged),
    "xmp": ManyFiles(handover.xmp),
    "masks": ManyFiles(annotations.mask_files),
    "cutouts": ManyFiles(annotations.cutouts),
    "coco": OneFile(annotations.coco, "json", "application/json"),
    "yolo": ManyFiles(annotations.yolo_files),
}
