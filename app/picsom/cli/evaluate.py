"""``picsom evaluate``: measure PicSOM on a set of pictures whose keywords are known."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from picsom.evaluation import Experiment, Setup

app = typer.Typer(
    help="Run the papers' experiments, and other measurements, on a set of pictures with keywords.",
    no_args_is_help=True,
)

SetArgument = Annotated[
    Path, typer.Argument(metavar="SET", help="A folder with images/, keywords.csv and perhaps masks/.")
]
IndexOption = Annotated[
    Path | None,
    typer.Option(
        "--library", metavar="DIR", help="A library of the set alone, new or indexed. Default: a cached one."
    ),
]
ProfileOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Default: the library's; for a new one, the paper's or else standard."),
]
KeywordsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--keyword", metavar="WORD", help="A keyword to try; may be repeated. Default: those that suit."
    ),
]
SeedOption = Annotated[int, typer.Option(min=0, help="Decides every sample.")]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the JSON and the HTML report.")]
QueriesOption = Annotated[int, typer.Option(min=1, help="The most queries to run.")]
RoundsOption = Annotated[int, typer.Option(min=1, max=500, help="Rounds of 20 in each query.")]
PicturesOption = Annotated[int, typer.Option(min=1, help="The most pictures to score for a keyword.")]
MethodOption = Annotated[Literal["refined", "picsom"], typer.Option()]
REPORTS = Path("reports")


def _evaluate(name: str, experiment: "Experiment", setup: "Setup", out: Path) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from picsom.cli.terminal import ProgressLine, say
    from picsom.evaluation import run
    from picsom.evaluation.report import shown

    with ProgressLine() as line:
        report = run(experiment, setup, line)
    summary = Table(*report.tables[0].columns, box=None)
    for row in report.tables[0].rows:
        summary.add_row(*(Text(shown(cell)) for cell in row))
    Console().print(summary)
    page = report.write(out, f"{report.conditions['set']}-{report.conditions['profile']}-{name}")
    say(f"The report is {page}, with its figures as JSON beside it.")


@app.command()
def retrieval(
    folder: SetArgument,
    starts: Annotated[
        int, typer.Option(min=0, help="Starting pictures for a class; 0 for each of them.")
    ] = 20,
    rounds: RoundsOption = 50,
    method: MethodOption = "picsom",
    every_level: Annotated[
        bool, typer.Option(help="Score on every level of the maps, as the paper does.")
    ] = True,
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """The retrieval paper: recall and relative precision with images, segments and both."""
    from picsom.evaluation import Setup, retrieval

    _evaluate(
        f"retrieval-{method}",
        partial(
            retrieval.retrieval, starts=starts or None, rounds=rounds, method=method, every_level=every_level
        ),
        Setup(folder, library, profile, keywords or (), seed, usual_profile="minimal"),
        out,
    )


@app.command()
def focusing(
    folder: SetArgument,
    pictures: PicturesOption = 100,
    background_weight: Annotated[
        float | None, typer.Option(help="λ. Default: keyword and background weigh the same.")
    ] = None,
    selection: Annotated[bool, typer.Option(help="Also select descriptors for each keyword.")] = True,
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """The focusing paper: ROC curves with and without propagation, and descriptor selection."""
    from picsom.evaluation import Setup, focusing

    _evaluate(
        "focusing",
        partial(
            focusing.focusing, pictures=pictures, background_weight=background_weight, selection=selection
        ),
        Setup(folder, library, profile, keywords or (), seed, usual_profile="classic"),
        out,
    )


@app.command()
def red(
    folder: SetArgument,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """The focusing paper: which descriptors find a colour word."""
    from picsom.evaluation import Setup, red

    _evaluate("red", red.red, Setup(folder, library, profile, usual_profile="classic"), out)


@app.command()
def parts(
    folder: SetArgument,
    queries: QueriesOption = 100,
    box: Annotated[bool, typer.Option("--box", help="Start from a box round the true mask.")] = False,
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """What segments, maps and each space add to a search, and what wrong marks cost."""
    from picsom.evaluation import Setup, searches

    _evaluate(
        "parts-box" if box else "parts",
        partial(searches.parts, queries=queries, box=box),
        Setup(folder, library, profile, keywords or (), seed),
        out,
    )


@app.command()
def words(
    folder: SetArgument,
    queries: QueriesOption = 100,
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """Words alone against words with marks. Downloads SigLIP (800 MB) once."""
    from picsom.evaluation import Setup, searches

    _evaluate(
        "words",
        partial(searches.words, queries=queries),
        Setup(folder, library, profile, keywords or (), seed, words=True),
        out,
    )


@app.command()
def calibration(
    folder: SetArgument,
    queries: QueriesOption = 100,
    rounds: RoundsOption = 5,
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """How true the probabilities and the range of matches left are."""
    from picsom.evaluation import Setup, calibration

    _evaluate(
        "calibration",
        partial(calibration.calibration, queries=queries, rounds=rounds),
        Setup(folder, library, profile, keywords or (), seed),
        out,
    )


@app.command()
def masks(
    folder: SetArgument,
    pictures: PicturesOption = 40,
    tagged: Annotated[float, typer.Option(min=0, max=1, help="The share of pictures with keywords.")] = 0.2,
    method: MethodOption = "refined",
    keywords: KeywordsOption = None,
    seed: SeedOption = 0,
    profile: ProfileOption = None,
    library: IndexOption = None,
    out: OutOption = REPORTS,
) -> None:
    """Overlap of focused masks with the true ones: with all keywords, one, or a share tagged."""
    from picsom.evaluation import Setup, masks

    _evaluate(
        f"masks-{method}",
        partial(masks.masks, pictures=pictures, tagged=tagged, method=method),
        Setup(folder, library, profile, keywords or (), seed),
        out,
    )
