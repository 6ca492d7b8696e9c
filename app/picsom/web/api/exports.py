"""Exports. Over HTTP each is a download: only the command line writes into folders."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from picsom.library import Download, ExportFormat, Selection
from picsom.web.api.parameters import Narrow, OpenLibrary, Text

router = APIRouter(prefix="/exports", tags=["Exports"])

AnyOf = Annotated[tuple[Text, ...], Query(description="Has any of these keywords, which masks then show.")]


@dataclass(frozen=True)
class DownloadName:
    name: str


def _download(
    library: OpenLibrary, kind: ExportFormat, narrow: Narrow, any_of: AnyOf = (), query: Text | None = None
) -> Download:
    return library.exports.download(kind, Selection(any_of, query, narrow))


Prepared = Annotated[Download, Depends(_download)]


@router.get("/{kind}", response_class=StreamingResponse)
def download_export(download: Prepared) -> StreamingResponse:
    """The images that meet every given condition. `masks`, `cutouts` and `coco` need `any_of`."""
    disposition = f"attachment; filename*=UTF-8''{quote(download.name, safe='')}"
    return StreamingResponse(
        download.chunks, media_type=download.media_type, headers={"Content-Disposition": disposition}
    )


@router.get("/{kind}/name")
def name_export(download: Prepared) -> DownloadName:
    """The download's file name, or the reason why it would be refused."""
    return DownloadName(download.name)
