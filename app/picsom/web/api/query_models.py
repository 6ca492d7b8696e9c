"""The bodies and answers of the query calls."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field

from picsom.library import Change, Example, Mark, Method, Objects, Query, QueryOptions, Round
from picsom.limits import MAX_EXAMPLES, MAX_MARKS, MAX_PAGE_SIZE
from picsom.web.api.parameters import Body, Narrowing, Number, Text

Ids = Annotated[tuple[str, ...], Field(max_length=MAX_MARKS)]
Probability = Annotated[float, Field(gt=0, le=1)]


class Options(Body):
    method: Method = QueryOptions.method
    objects: Objects = QueryOptions.objects
    page_size: int = Field(default=QueryOptions.page_size, ge=1, le=MAX_PAGE_SIZE)
    filter: Narrowing = Narrowing()
    words: Text | tuple[Text, ...] | None = Field(
        default=None, description="A phrase, or several. Images that fit them all come first."
    )
    unwanted: tuple[Text, ...] = Field(
        default=(), description="Images that fit one of these phrases move down."
    )
    keyword: Text | None = Field(
        default=None, description="Learn from its images, and look among those that lack it."
    )
    group_duplicates: bool = False
    descriptors: tuple[Text, ...] | None = Field(
        default=None, description="Rank with these descriptors only."
    )
    candidates: Number | None = Field(default=None, description="How many images to score in a round.")
    every_level: bool = Field(
        default=False, description="The picsom method: score on every level of each map."
    )

    def as_options(self) -> QueryOptions:
        given: dict[str, Any] = {name: getattr(self, name) for name in Options.model_fields}
        given["filter"] = self.filter.as_filter()
        return QueryOptions(**given)


class Examples(Body):
    examples: list[Example] = Field(default=[], max_length=MAX_EXAMPLES)


class NewQuery(Options, Examples):
    name: Text | None = None


class QueryChange(Body):
    name: Text | None = None
    options: Options | None = Field(
        default=None, description="Replaces all the options, from the next round on."
    )


class Marks(Body):
    relevant: Ids = ()
    nonrelevant: Ids = ()
    marks: list[Mark] = Field(
        default=[], max_length=MAX_MARKS, description="On parts of images, or taken back."
    )

    def as_marks(self) -> list[Mark]:
        return [
            *(Mark(image, True) for image in self.relevant),
            *(Mark(image, False) for image in self.nonrelevant),
            *self.marks,
        ]


class RoundRequest(Marks):
    after: Number | None = Field(
        default=None, description="The round on show. With it, a repeat skips no round."
    )
    doubtful: bool = Field(
        default=False, description="Ask about the most doubtful images instead of the best."
    )
    check: bool = Field(default=False, description="Check for misses: a random sample of the unseen images.")
    reject_rest: bool = Field(
        default=False, description="Count this round's unmarked results as not relevant."
    )
    unseen: Ids = Field(default=(), description="Results that were never on screen. They may be shown again.")


class Acceptance(Body):
    at_least: Probability = 0.5
    images: Ids | None = Field(default=None, description="Exactly these, whatever `at_least` says.")


class Saving(Body):
    keyword: Text
    images: list[str] | None = Field(default=None, description="By default all that were found.")
    take_off: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Answer(Round):
    id: str

    @classmethod
    def of(cls, answer: Round) -> Self:
        return cls(**vars(answer), id=answer.query)


@dataclass(frozen=True, kw_only=True)
class AnswerWithState(Answer):
    state: Query


@dataclass(frozen=True, kw_only=True)
class ChangedQuery(Query):
    change: Change | None


@dataclass(frozen=True)
class Upload:
    id: str
