"""A simulated user, who starts a query and marks every result by the set's keywords."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from picsom.arrays import Bools
from picsom.errors import InputError
from picsom.evaluation.study import Study
from picsom.library import Example, Mark, QueryOptions, Round
from picsom.library.geometry import box_around

PAGE = QueryOptions().page_size


@dataclass(frozen=True)
class Start:
    keyword: str
    example: Example | None
    """None for a query that starts from words."""


@dataclass(frozen=True)
class Searcher:
    options: QueryOptions = field(default_factory=QueryOptions)
    wrong: float = 0
    """The chance that a mark says the opposite of the truth."""

    def rounds(self, study: Study, start: Start, patience: int) -> Iterator[tuple[Round, Bools]]:
        """Each round, and which of its results match, until ``patience`` images have been seen."""
        members = set(study.truth.members[start.keyword])
        examples = [start.example] if start.example else []
        random = study.random("marks", start.keyword, str(start.example))
        marks: list[Mark] = []
        while len(marks) < min(patience, to_see(study, start)):
            answer = study.library.queries.search(examples, self.options, marks)
            if not answer.results:
                return
            hits = np.array([result.image in members for result in answer.results])
            yield answer, hits
            said = hits ^ (random.random(len(hits)) < self.wrong)
            marks += map(Mark, [result.image for result in answer.results], said.tolist())

    def hits(self, study: Study, start: Start, patience: int) -> Bools:
        """(patience,): whether each image shown matched. False once the library has run out."""
        shown = [hits for _, hits in self.rounds(study, start, patience)]
        return np.concatenate([*shown, np.zeros(patience, bool)])[:patience]


def to_see(study: Study, start: Start) -> int:
    return len(study.truth.images) - bool(start.example)


def to_find(study: Study, start: Start) -> int:
    """The example is given, so it does not count as found."""
    return len(study.truth.members[start.keyword]) - bool(start.example)


def draw_starts(study: Study, count: int, *, box: bool = False) -> list[Start]:
    """Up to ``count`` starts, from the keywords in turn. With ``box``, only outlined images serve."""
    images = study.images_to_focus(count) if box else study.truth.members
    keywords = study.sample([word for word in study.keywords_to_find() if word in images], None, "keywords")
    if not keywords:
        raise InputError("No keyword that suits a search has masks. Name some with --keyword.")
    examples = {keyword: cycle(study.sample(images[keyword], None, keyword)) for keyword in keywords}
    drawn = dict.fromkeys((keyword, next(examples[keyword])) for keyword in islice(cycle(keywords), count))
    starts = []
    for keyword, image in drawn:
        outline = study.truth.outline(keyword, image) if box else None
        starts.append(Start(keyword, Example(image, box=box_around(outline.inside) if outline else None)))
    return starts
