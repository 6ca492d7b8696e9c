"""Of the images that a search by a keyword finds, those that probably lack it by oversight."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from picsom.library.focusing.fitting import OWN_IMAGES, Fit, keywords_on, library_sample
from picsom.library.focusing.types import Suggestion
from picsom.library.queries.types import Result
from picsom.library.view import View
from picsom.relevance.focusing import missing_label_probabilities
from picsom.relevance.sampling import sample
from picsom.storage import images

LEAST_PROBABILITY = 0.1


def suggested(view: View, db: Connection, fitted: Fit, found: Sequence[Result]) -> list[Suggestion]:
    """The likeliest first."""
    if not found:
        return []
    index, focuser = view.ready_index, fitted.focuser
    rows = view.rows_of(images.numbers_of(db, [result.image for result in found]))
    others = np.setdiff1d(library_sample(view), fitted.rows)
    chances = missing_label_probabilities(
        focuser.strengths(index, rows),
        np.array([bool(listed) for listed in keywords_on(view, db, rows)]),
        focuser.strengths(index, sample(index, fitted.rows, OWN_IMAGES)),
        focuser.strengths(index, others if len(others) else rows),
    )
    best = index.best_first(rows, chances)[: np.count_nonzero(chances >= LEAST_PROBABILITY)]
    nodes = focuser(index, rows[best]).segments.argmax(1).tolist()
    return [
        Suggestion(found[place].image, found[place].width, found[place].height, node, float(chances[place]))
        for place, node in zip(best.tolist(), nodes, strict=True)
    ]
