"""Answers that are pictures."""

from fastapi import Response

KEEP = {"Cache-Control": "private, max-age=86400"}
ASK_AGAIN = {"Cache-Control": "private, no-cache"}


class Jpeg(Response):
    """An id always stands for the same pixels, so browsers may keep them."""

    media_type = "image/jpeg"

    def __init__(self, content: bytes, status_code: int = 200, *, lasting: bool = True) -> None:
        super().__init__(content, status_code, KEEP if lasting else ASK_AGAIN)


class Png(Response):
    """Segments and masks change when the library learns or is indexed anew."""

    media_type = "image/png"

    def __init__(self, content: bytes, status_code: int = 200) -> None:
        super().__init__(content, status_code, ASK_AGAIN)
