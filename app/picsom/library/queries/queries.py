"""Queries: start one, mark its results, take the next round, and finish it."""

from picsom.library.queries.marking import Marking
from picsom.library.queries.rounds import Rounds
from picsom.library.queries.stored import StoredQueries
from picsom.library.queries.uploads import Uploads


class Queries(Rounds, Marking, StoredQueries, Uploads):
    """Four jobs behind one name. They share nothing but the library's context."""
