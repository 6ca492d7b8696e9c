"""Have a model at hand before workers need it."""

from collections.abc import Callable

from picsom import models
from picsom.indexing.profiles import Profile
from picsom.indexing.progress import Meter, Report


def prepare(
    model: models.Model, runtime: models.Runtime, report: Report, check_stop: Callable[[], None]
) -> None:
    Meter(report, "Preparing the model")
    models.prepare(model, runtime)


def prepare_first_pass(
    profile: Profile, runtime: models.Runtime, report: Report, check_stop: Callable[[], None]
) -> None:
    try:
        for model in profile.first_pass.networks:
            prepare(model, runtime, report, check_stop)
    except models.ModelError as error:
        raise models.ModelError(f"{error} The `classic` profile needs no download.") from error
