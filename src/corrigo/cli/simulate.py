"""The command that tries out ways to review, against known answers."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import corrigo
from corrigo.cli import options
from corrigo.cli.output import printable, say, say_json
from corrigo.review import STRATEGIES

if TYPE_CHECKING:
    import polars as pl

STAGES = (0, 0.1, 0.25, 0.5, 1)  # of the answers, at which the quality is printed


@click.command()
@options.project
@click.option(
    "--truth",
    type=options.FILE,
    required=True,
    metavar="FILE",
    help="Columns id,entity or variable,state. For tags, labelled text.",
)
@click.option("--answers", type=click.IntRange(min=1), default=200, show_default=True, help="How many in each run.")
@click.option("--strategy", "strategies", type=click.Choice(STRATEGIES), multiple=True, help="[default: all]")
@click.option(
    "--batch",
    "batches",
    type=click.IntRange(min=1),
    multiple=True,
    default=[10],
    show_default=True,
    help="Questions chosen at once.",
)
@click.option(
    "--wrong-rate",
    "wrong_rates",
    type=click.FloatRange(0, 1),
    multiple=True,
    default=[0],
    show_default=True,
    help="The share of wrong answers.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Of random questions and wrong answers.")
@click.option("--plot", type=options.FILE, metavar="FILE", help="Draw the curves in this .svg file.")
@click.option("--out", type=options.FILE, metavar="FILE", help="Write the curves as a table.")
@options.user
@options.as_json
def simulate(
    path: Path,
    truth: Path,
    answers: int,
    strategies: tuple[str, ...],
    batches: tuple[int, ...],
    wrong_rates: tuple[float, ...],
    seed: int,
    plot: Path | None,
    out: Path | None,
    user: str | None,
    as_json: bool,
) -> None:
    """Compare ways to review, against known answers.

    Repeat --strategy, --batch and --wrong-rate: each combination runs on its own copy of the project.

    \b
      corrigo simulate people.corrigo --truth truth.csv --plot curves.svg
      corrigo simulate people.corrigo --truth truth.csv --strategy auto --batch 1 --batch 20
    """
    from corrigo.formats.writing import check_table_destination, write_table
    from corrigo.project import check_output
    from corrigo.review.curves import check_picture_destination, draw_curves

    outputs = [(out, check_table_destination, write_table), (plot, check_picture_destination, draw_curves)]
    with corrigo.open(path) as project:
        for file, check, _ in outputs:
            if file:
                check_output(file, [truth, *project.inputs], path)
                check(file)
        curves = project.simulate(
            truth,
            answers=answers,
            strategies=strategies or STRATEGIES,
            batches=batches,
            wrong_rates=wrong_rates,
            user=user,
            seed=seed,
        )
    if as_json:
        say_json(curves.to_dicts())
    else:
        _tell(curves, answers)
    for file, _, write in outputs:
        if file:
            write(curves, file)
            click.echo(printable(f"Wrote {file}."), err=as_json)


def _tell(curves: "pl.DataFrame", answers: int) -> None:
    from corrigo.review.simulation import Trial

    measured = curves["answers"].unique()
    stages = sorted({max(measured.filter(measured <= share * answers)) for share in STAGES})
    title = f"{curves['metric'][0]} after answers:"
    trials = {str(Trial(*key)): trial for key, trial in curves.partition_by(*Trial._fields, as_dict=True).items()}
    width = max(map(len, [title, *trials]))
    say(f"{title:{width}}" + "".join(f"{stage:8,}" for stage in stages) + "   bits left")
    for name, trial in trials.items():
        qualities = (trial.filter(trial["answers"] <= stage)["quality"][-1] for stage in stages)
        say(f"{name:{width}}" + "".join(f"{each:8.4f}" for each in qualities) + f"{trial['uncertainty'][-1]:12,.1f}")
