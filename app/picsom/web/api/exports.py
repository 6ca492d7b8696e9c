"""Exports. Over HTTP each is a download: only the command line writes into folders."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import Field

from picsom.library import Download, ExportFormat, Method, Selection
from picsom.library.exports import Column, ExportProgress
from picsom.web.api.images import MOST_IDS
from picsom.web.api.parameters import Body, Narrow, Narrowing, OpenLibrary, Text

router = APIRouter(prefix="/exports", tags=["Exports"])

AnyOf = Annotated[tuple[Text, ...], Query(description="Has any of these keywords, which masks then show.")]


class ExportRequest(Body):
    images: Annotated[list[Text], Field(max_length=MOST_IDS)] | None = None
    any_of: tuple[Text, ...] = ()
    query: Text | None = None
    filter: Narrowing = Narrowing()
    columns: tuple[Column, ...] = ()
    approved: bool = False
    method: Method = "refined"


@dataclass(frozen=True)
class DownloadName:
    name: str


@dataclass(frozen=True)
class PreparedExport:
    name: str
    pictures: int
    token: str
    url: str


def _download(
    library: OpenLibrary,
    kind: ExportFormat,
    narrow: Narrow,
    any_of: AnyOf = (),
    query: Text | None = None,
    columns: Annotated[tuple[Column, ...], Query()] = (),
    approved: bool = False,
    method: Method = "refined",
) -> Download:
    return library.exports.download(kind, Selection(any_of, query, narrow, approved, method, columns=columns))


Requested = Annotated[Download, Depends(_download)]


def _attachment(download: Download) -> StreamingResponse:
    disposition = f"attachment; filename*=UTF-8''{quote(download.name, safe='')}"
    return StreamingResponse(
        download.chunks, media_type=download.media_type, headers={"Content-Disposition": disposition}
    )


@router.get("/prepared/{token}", response_class=StreamingResponse)
def download_prepared_export(library: OpenLibrary, token: str) -> StreamingResponse:
    return _attachment(library.exports.prepared(token))


@router.get("/progress/{token}")
def get_export_progress(library: OpenLibrary, token: str) -> ExportProgress:
    """How many pictures of a prepared export have been sent, and how many files were left out."""
    return library.exports.progress(token)


@router.get("/{kind}", response_class=StreamingResponse)
def download_export(download: Requested) -> StreamingResponse:
    """The pictures that meet every given condition. Formats that show where a keyword is need `any_of`."""
    return _attachment(download)


@router.get("/{kind}/name")
def name_export(download: Requested) -> DownloadName:
    """The download's file name, or the reason why it would be refused."""
    return DownloadName(download.name)


@router.post("/{kind}")
def prepare_export(
    library: OpenLibrary, request: Request, kind: ExportFormat, body: ExportRequest
) -> PreparedExport:
    """Check an export, which may name its `images`, and give the address to fetch it from."""
    selection = Selection(
        body.any_of,
        body.query,
        body.filter.as_filter(),
        body.approved,
        body.method,
        body.images,
        body.columns,
    )
    token, download = library.exports.prepare(kind, selection)
    url = request.url_for("download_prepared_export", token=token).path
    return PreparedExport(download.name, download.outcome.pictures, token, url)
