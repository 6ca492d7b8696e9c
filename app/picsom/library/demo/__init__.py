"""A library of sample images, to try PicSOM on."""

from collections.abc import Callable

from picsom import models
from picsom.indexing.preparing import prepare_first_pass
from picsom.indexing.profiles import DEFAULT_PROFILE, profile_named
from picsom.indexing.progress import Report
from picsom.library.demo.painting import NEVER_TAGGED, keyword_of, paint_demo, samples
from picsom.library.indexing.service import Plan
from picsom.library.library import Library

__all__ = ["demo_plan", "paint_demo", "samples"]


def demo_plan(
    library: Library, profile: str | None, say: Callable[[str], None], report: Report = lambda _: None
) -> Plan:
    """Paint the images inside the library's directory. Without the network's weights, do without them."""
    say("Getting the demo ready. The first time takes half a minute, and words follow their download.")
    if profile is None:
        profile = DEFAULT_PROFILE
        try:
            runtime = models.Runtime(library.settings.models, 1, library.settings.device)
            prepare_first_pass(profile_named(profile), runtime, report, lambda: None)
        except models.ModelError:
            profile = "classic"
            say("The model cannot be fetched, so the demo uses the `classic` profile, which needs none.")
    folder = library.settings.library / "demo pictures"
    if not folder.exists():
        library.keywords.create(keyword_of(NEVER_TAGGED))
    return Plan(folder, profile, paint_demo(folder))
