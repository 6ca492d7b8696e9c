"""Have a model at hand before workers need it."""

from collections.abc import Callable

from picsom import models
from picsom.indexing.profiles import Profile
from picsom.indexing.progress import Meter, Report


def prepare(
    model: models.Model, runtime: models.Runtime, report: Report, check_stop: Callable[[], None]
) -> None:
    """``check_stop`` interrupts a download by raising. The next one goes on from there."""
    meter: Meter | None = None

    def watch(done: int, total: int | None) -> None:
        nonlocal meter
        check_stop()
        if meter is None or meter.total != total:
            meter = Meter(report, f"Downloading {model.title}", total, "bytes")
        meter.advance(done - meter.done)
        if done == total:
            Meter(report, f"Preparing {model.title}")

    Meter(report, f"Preparing {model.title}")
    models.prepare(model, runtime, watch)


def prepare_first_pass(
    profile: Profile, runtime: models.Runtime, report: Report, check_stop: Callable[[], None]
) -> None:
    try:
        for model in profile.first_pass.networks:
            prepare(model, runtime, report, check_stop)
    except models.ModelError as error:
        raise models.ModelError(f"{error} The `classic` profile needs no download.") from error
