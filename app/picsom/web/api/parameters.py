"""What many routes take."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from picsom.library import Filter, Library
from picsom.limits import MAX_FILTER_KEYWORDS, MAX_LIST_ITEMS, MAX_NODES, MAX_TEXT_LENGTH

# Both are what every database can hold.
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, lt=2**31)]
Nodes = Annotated[tuple[Number, ...], Field(max_length=MAX_NODES)]

Limit = Annotated[int, Query(ge=0, le=MAX_LIST_ITEMS)]
DEFAULT_LIMIT = 100


class Body(BaseModel):
    """A misspelt field is refused, not passed over."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Narrowing:
    """The fields of a ``Filter`` with their bounds, for both query strings and bodies."""

    folder: Number | None = None
    under: Text | None = None
    keywords: Annotated[tuple[Text, ...], Query(max_length=MAX_FILTER_KEYWORDS)] = ()
    without: Annotated[tuple[Text, ...], Query(max_length=MAX_FILTER_KEYWORDS)] = ()
    taken_from: date | None = None
    taken_to: date | None = None
    untagged: bool = False
    unchecked: bool = False
    text: Text | None = None

    def as_filter(self) -> Filter:
        return Filter(**vars(self))


# Dependencies are coroutines, because FastAPI would send a plain function to another thread.
async def _library(request: Request) -> Library:
    return request.app.state.library


async def _filter(narrowing: Annotated[Narrowing, Depends()]) -> Filter:
    return narrowing.as_filter()


OpenLibrary = Annotated[Library, Depends(_library)]
Narrow = Annotated[Filter, Depends(_filter)]
