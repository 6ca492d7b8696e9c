"""``picsom evaluate``: measure PicSOM on a set of pictures whose keywords are known."""

from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from picsom.evaluation import Experiment

app = typer.Typer(
    help="Run the papers' experiments, and other measurements, on a set of pictures with keywords.",
    no_args_is_help=True,
)

QueriesOption = Annotated[int, typer.Option(min=1, help="The most queries to run.")]
RoundsOption = Annotated[int, typer.Option(min=1, max=500, help="Rounds of 20 in each query.")]
PicturesOption = Annotated[int, typer.Option(min=1, help="The most pictures to score for a keyword.")]
MethodOption = Annotated[Literal["refined", "picsom"], typer.Option(help="picsom is the papers' own.")]
Named = tuple[str, "Experiment"]
"""An experiment, with the name of its report."""


def _evaluate(
    named: Named,
    needs: dict[str, Any],
    folder: Annotated[
        Path, typer.Argument(metavar="SET", help="A folder with images/, keywords.csv and perhaps masks/.")
    ],
    keyword: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="A keyword to try; may be repeated. Default: those that suit."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Decides every sample.")] = 0,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: the library's; for a new one, the paper's or standard."),
    ] = None,
    library: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A library of the set alone, new or indexed. Default: a cached one."
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the reports.")] = Path("reports"),
) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from picsom.cli.terminal import ProgressLine, say
    from picsom.evaluation import Setup, run
    from picsom.evaluation.report import shown

    name, experiment = named
    with ProgressLine() as line:
        report = run(experiment, Setup(folder, library, profile, keyword or (), seed, **needs), line)
    summary = Table(*report.tables[0].columns, box=None)
    for row in report.tables[0].rows:
        summary.add_row(*(Text(shown(cell)) for cell in row))
    Console().print(summary)
    page = report.write(out, f"{report.conditions['set']}-{report.conditions['profile']}-{name}")
    say(f"The report is {page}, with its figures as JSON beside it.")


def _command(*without: str, **needs: Any) -> Callable[[Callable[..., Named]], None]:
    """Add a command with its own options and those of ``_evaluate``. ``needs`` are fields of ``Setup``."""

    def add(prepare: Callable[..., Named]) -> None:
        own = signature(prepare).parameters
        _, _, *shared = signature(_evaluate).parameters.values()

        def command(**given: Any) -> None:
            named = prepare(**{name: given.pop(name) for name in own})
            _evaluate(named, needs, **given)

        options = [one for one in (*own.values(), *shared) if one.name not in without]
        vars(command)["__signature__"] = Signature(
            [one.replace(kind=Parameter.KEYWORD_ONLY) for one in options]
        )
        app.command(prepare.__name__, help=prepare.__doc__)(command)

    return add


@_command(usual_profile="minimal")
def retrieval(
    starts: Annotated[int, typer.Option(min=0, help="Starting pictures for a class; 0 for all.")] = 20,
    rounds: RoundsOption = 50,
    method: MethodOption = "picsom",
    every_level: Annotated[bool, typer.Option(help="Score on all the maps' levels, as in the paper.")] = True,
) -> Named:
    """The retrieval paper: recall and relative precision with images, segments and both."""
    from picsom.evaluation.retrieval import retrieval

    experiment = partial(
        retrieval, starts=starts or None, rounds=rounds, method=method, every_level=every_level
    )
    return f"retrieval-{method}", experiment


@_command(usual_profile="classic")
def focusing(
    pictures: PicturesOption = 100,
    background_weight: Annotated[
        float | None, typer.Option(help="λ, on raw counts. Default: from the sets' sizes.")
    ] = None,
    selection: Annotated[bool, typer.Option(help="Also select descriptors for each keyword.")] = True,
) -> Named:
    """The focusing paper: ROC curves with and without propagation, and descriptor selection."""
    from picsom.evaluation.focusing import focusing

    return "focusing", partial(
        focusing, pictures=pictures, background_weight=background_weight, selection=selection
    )


@_command("keyword", "seed", usual_profile="classic")
def red() -> Named:
    """The focusing paper: which descriptors find a colour word."""
    from picsom.evaluation.red import red

    return "red", red


@_command()
def parts(
    queries: QueriesOption = 100,
    box: Annotated[bool, typer.Option("--box", help="Start from a box round the true mask.")] = False,
) -> Named:
    """What segments, maps and each space add to a search, and what wrong marks cost."""
    from picsom.evaluation.searches import parts

    return "parts-box" if box else "parts", partial(parts, queries=queries, box=box)


@_command(words=True)
def words(queries: QueriesOption = 100) -> Named:
    """Words alone against words with marks. Adds words to a library that lacks them."""
    from picsom.evaluation.searches import words

    return "words", partial(words, queries=queries)


@_command()
def calibration(queries: QueriesOption = 100, rounds: RoundsOption = 5) -> Named:
    """How true the probabilities and the range of matches left are."""
    from picsom.evaluation.calibration import calibration

    return "calibration", partial(calibration, queries=queries, rounds=rounds)


@_command()
def masks(
    pictures: PicturesOption = 40,
    tagged: Annotated[float, typer.Option(min=0, max=1, help="Also try this share tagged; 0 skips.")] = 0.2,
    method: MethodOption = "refined",
) -> Named:
    """Overlap of focused masks with the true ones: with all keywords, one, or a share tagged."""
    from picsom.evaluation.masks import masks

    return f"masks-{method}", partial(masks, pictures=pictures, tagged=tagged, method=method)
