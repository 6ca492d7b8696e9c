"""Turn errors into answers whose ``detail`` names the cause."""

from dataclasses import dataclass
from traceback import walk_tb

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from picsom.errors import InputError, NotFoundError, PicsomError, StorageError

STATUSES = {InputError: 422, NotFoundError: 404, StorageError: 503, PicsomError: 409}
NAMED_FAULTS = 3


@dataclass(frozen=True)
class Refusal:
    detail: str


def explain_refusals(app: FastAPI) -> None:
    @app.exception_handler(PicsomError)
    async def refused(_: Request, error: PicsomError) -> JSONResponse:
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        return _answer(status, str(error))

    @app.exception_handler(404)
    async def unknown(request: Request, _: Exception) -> JSONResponse:
        return _answer(404, f"There is no address {request.scope['path']}.")

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        return _answer(422, "; ".join(faults[:NAMED_FAULTS]))

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> JSONResponse:
        remedy = " If index files are damaged, `picsom check` rebuilds them." if _is_in_index(error) else ""
        return _answer(500, f"PicSOM failed ({type(error).__name__}); its log has the details.{remedy}")


def _is_in_index(error: Exception) -> bool:
    """Checksums are read only by `picsom check`, so changed bytes first show when they are unpacked."""
    modules = {frame.f_globals.get("__name__") for frame, _ in walk_tb(error.__traceback__)}
    return "picsom.storage.image_rows" in modules


def _answer(status: int, detail: str) -> JSONResponse:
    # A message may quote input that is not valid Unicode.
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode()}, status)
