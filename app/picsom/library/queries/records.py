"""How a query's name, options and rounds are stored."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection, Row

from picsom.errors import InputError, NotFoundError
from picsom.files.keywords import clean_keyword
from picsom.library.queries.marks import MarkEntry
from picsom.library.queries.types import QueryOptions, Round
from picsom.limits import MAX_KEYWORD_LENGTH
from picsom.storage import images, keyword_tree, queries
from picsom.storage.writer import Writer

_OPTIONS = TypeAdapter(QueryOptions)
_ROUND = TypeAdapter(Round)


def checked_name(name: str) -> str:
    try:
        return clean_keyword(name)
    except InputError as error:
        raise InputError(str(error).replace("keyword", "name", 1)) from None


def default_name(db: Connection, examples: Sequence[MarkEntry], options: QueryOptions) -> str:
    if subject := ", ".join(options.phrases) or options.keyword:
        return checked_name(subject[:MAX_KEYWORD_LENGTH])
    if examples and examples[0].image:
        path = images.records(db, [examples[0].image])[examples[0].image].first_path
        return f"Like {PurePosixPath(path or 'a picture').name}"
    return "Like an upload" if examples else "Browsing"


def dumped_options(db: Connection, options: QueryOptions) -> dict[str, Any]:
    """With its keywords' ids, since a name may come to mean another keyword, or several."""
    tree, ids = keyword_tree.load(db), {}
    for name in filter(None, (options.keyword, *options.filter.keywords, *options.filter.without)):
        with suppress(NotFoundError):
            ids[name] = tree.find(name).id
    return _OPTIONS.dump_python(options, mode="json") | {"keyword_ids": ids}


def options_of(db: Connection, query: Row[Any]) -> QueryOptions:
    """Its keywords go by the names that they have now."""
    options, ids = _OPTIONS.validate_python(query.options), query.options.get("keyword_ids")
    if not ids:
        return options
    tree = keyword_tree.load(db)
    names = {name: tree[now].name for name, keyword in ids.items() if (now := tree.survivor(keyword))}
    return _renamed(options, lambda name: names.get(name, name))


def _renamed(options: QueryOptions, name: Callable[[str], str]) -> QueryOptions:
    wanted, unwanted = (tuple(map(name, each)) for each in (options.filter.keywords, options.filter.without))
    narrow = replace(options.filter, keywords=wanted, without=unwanted)
    return replace(options, keyword=options.keyword and name(options.keyword), filter=narrow)


def add_round(writer: Writer, answer: Round, shown: Sequence[int]) -> None:
    queries.add_round(writer, answer.query, answer.number, shown, _ROUND.dump_python(answer, mode="json"))


def round_of(db: Connection, query: str, number: int | None = None) -> Round:
    queries.find(db, query)
    current = queries.round_count(db, query)
    if number is not None and not 1 <= number <= current:
        raise NotFoundError(f"There is no round {number}: this query has {current}.")
    answer = _ROUND.validate_python(queries.answer(db, query, number or current))
    # An image may have been turned since, or paired with its JPEG.
    numbers = images.numbers_of(db, [result.image for result in answer.results])
    now = images.records(db, numbers)
    results = [
        replace(result, image=now[each].id, width=now[each].width, height=now[each].height)
        for result, each in zip(answer.results, numbers, strict=True)
    ]
    return replace(answer, results=results)
