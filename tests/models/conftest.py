from functools import cache

import numpy as np
import pytest

from model_reference import FILE
from picsom.models import DINOV2, ModelError, Runtime, load
from picsom.models.engines import choose_engine


@pytest.fixture(scope="session")
def reference():
    with np.load(FILE) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}


@pytest.fixture(scope="session")
def x86():
    try:
        choose_engine(Runtime(engine="x86"))
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def dinov2(request):
    """Gives DINOv2 on a named engine."""

    @cache
    def on(engine, threads=1):
        if engine == "x86":
            request.getfixturevalue("x86")
        return load(DINOV2, Runtime(engine=engine, threads=threads))

    return on
