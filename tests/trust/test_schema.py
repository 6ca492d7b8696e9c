"""Requests made up from the OpenAPI schema, within it and outside it, get no 5xx."""

import os
from collections import Counter
from contextlib import suppress

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from picsom import Example
from picsom.web import create_app
from serving import served

EXAMPLES = int(os.environ.get("TEST_SCHEMA_EXAMPLES", "3"))
FETCHES_A_MODEL = "/api/v1/words"


def with_real_names(value, real, name=None):
    """Made-up ids would all end in 404, before any work is done."""
    if isinstance(value, dict):
        return {key: with_real_names(inner, real, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_real_names(inner, real, name) for inner in value]
    return real.get(name, value) if isinstance(value, str) else value


def test_no_request_gets_a_server_error(library):
    image, faults, statuses = library.images.at("grass/red-0.png").id, {}, Counter()
    real = dict.fromkeys(["image", "images", "ids", "relevant", "nonrelevant"], image)
    real |= dict.fromkeys(["keyword", "keywords", "any_of"], "red") | {"space": "rgb-segments"}
    app = create_app(library)
    schema = schemathesis.openapi.from_dict(app.openapi()).exclude(path=FETCHES_A_MODEL)

    def check(operation, mode):
        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(mode), st.sampled_from([True, True, False]))
        def send(case, is_real):
            if is_real:
                for part in ("path_parameters", "query", "body"):
                    setattr(case, part, with_real_names(getattr(case, part), real))
            status = case.call(base_url=address, timeout=120).status_code
            statuses[status] += 1
            if status >= 500:
                faults[operation.label] = case.path_parameters, case.query, case.body

        send()

    with served(app) as address:
        for operation in (result.ok() for result in schema.get_all_operations()):
            library.keywords.add("red", [image])
            real["query"] = library.queries.start([Example(image)]).query
            check(operation, GenerationMode.POSITIVE)
            with suppress(Unsatisfiable):  # a call without parameters cannot be given wrong ones
                check(operation, GenerationMode.NEGATIVE)
    print("Answers:", statuses)
    assert faults == {}
    assert statuses.keys() >= {200, 201, 204, 404, 422}
