"""Index a set, and run one experiment on it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from picsom.errors import ConflictError, InputError
from picsom.evaluation.report import Cell, Report
from picsom.evaluation.study import Study
from picsom.evaluation.truth import Truth
from picsom.indexing.profiles import DEFAULT_PROFILE, profile_named
from picsom.library import Library, Progress

Experiment = Callable[[Study], Report]


@dataclass(frozen=True)
class Setup:
    folder: Path
    """The set: it holds ``images/`` and ``keywords.csv``."""
    library: Path | None = None
    """Where the set's index is kept. By default in the user's cache, one for each set and profile."""
    profile: str | None = None
    keywords: Sequence[str] = ()
    seed: int = 0
    words: bool = False
    usual_profile: str = DEFAULT_PROFILE
    """For a new library, when no ``profile`` is asked for."""


def run(
    experiment: Experiment, setup: Setup, progress: Callable[[Progress], None] = lambda _: None
) -> Report:
    """The experiment works in a sandbox, so the library's keywords and queries are not read or changed."""
    folder = setup.folder.resolve()
    images = (folder / "images").resolve()
    if not images.is_dir() or not (folder / "keywords.csv").is_file():
        raise InputError(f"{setup.folder} is not a set: it needs a folder images/ and a file keywords.csv.")
    with _open(setup, images) as library:
        _check_that_it_is_the_sets(library, images, setup.profile)
        profile = None if library.status().images else setup.profile or setup.usual_profile
        library.index(images, profile=profile, report=progress)
        if setup.words:
            library.add_words(progress)
        with library.sandbox() as sandbox:
            truth = Truth(folder, sandbox.images.listing().items)
            report = experiment(
                Study(sandbox, truth, list(dict.fromkeys(setup.keywords)), setup.seed, progress)
            )
        conditions: dict[str, Cell] = {
            "set": folder.name,
            "pictures": len(truth.images),
            "keyword rows without a picture": truth.unmatched,
            "profile": library.status().profile,
            "seed": setup.seed,
            "PicSOM": version("picsom"),
        }
    return replace(report, conditions=conditions | report.conditions)


def _open(setup: Setup, images: Path) -> Library:
    if setup.library:
        return Library(setup.library)
    profile = setup.profile or setup.usual_profile
    profile_named(profile)  # refuses an unknown one before it names a folder
    name = f"{hashlib.sha256(bytes(images)).hexdigest()[:16]}-{profile}"
    # A database named in the environment holds the user's own library.
    return Library(user_cache_path("picsom", appauthor=False) / "sets" / name, database_url="")


def _check_that_it_is_the_sets(library: Library, images: Path, profile: str | None) -> None:
    where, status = library.settings.library, library.status()
    if others := [known.root for known in library.folders.listing() if Path(known.root) != images]:
        raise ConflictError(f"The library in {where} holds {others[0]}. A set needs a library to itself.")
    if status.images and profile not in (None, status.profile):
        raise ConflictError(
            f"The library in {where} is {status.profile}. Give {profile} a library of its own."
        )
